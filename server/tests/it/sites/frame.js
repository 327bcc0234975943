// @ts-check
// Frames a site over the whole page, and keeps what it posts.
(() => {
  /** @type {string[]} */
  const heard = [];
  addEventListener('message', ({ data }) => heard.push(data));

  /** @param {string} src @param {string} sandbox */
  function frameSite(src, sandbox) {
    const frame = Object.assign(document.createElement('iframe'), { src, sandbox });
    frame.style.cssText = 'position: fixed; inset: 0; width: 100%; height: 100%; border: 0; z-index: 9999';
    document.body.append(frame);
  }

  Object.assign(window, { heard, frameSite });
})();
