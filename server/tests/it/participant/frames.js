// @ts-check
// Notes, for each display frame, its time and the picture that the page then holds.
(() => {
  /** @type {{time_ms: number, picture: number | null}[]} */
  const displayFrames = [];
  /** @type {Element[]} */
  const pictures = [];
  Object.assign(window, { displayFrames });

  // A resize observer runs after all of a frame's animation callbacks, just before painting.
  const observer = new ResizeObserver(() => {
    const shown = document.querySelector("img.stimulus:not([hidden])");
    if (shown && !pictures.includes(shown)) pictures.push(shown);
    displayFrames.push({ time_ms: performance.now(), picture: shown && pictures.indexOf(shown) });
  });
  const watch = () => {
    observer.disconnect();
    observer.observe(document.body);
    requestAnimationFrame(watch);
  };
  watch();
})();
