// @ts-check
// What a test cannot wait for, or cannot do to a real connection.
Object.assign(window, {
  mishaps: {
    loseReplies() {
      const send = fetch;
      window.fetch = (request) =>
        request instanceof Request && request.method === 'POST' ? send(request).then(() => new Promise(() => {})) : send(request);
    },
    goOffline() {
      window.fetch = () => Promise.reject(new TypeError('Failed to fetch'));
    },
    /** @param {string} label */
    nameCamera(label) {
      Object.defineProperty(MediaStreamTrack.prototype, 'label', { value: label });
    },
    hurryLongTimers() {
      const wait = setTimeout;
      /** @param {() => void} act @param {number} ms */
      const hurried = (act, ms) => wait(act, ms >= 600_000 ? 500 : ms);
      Object.assign(window, { setTimeout: hurried });
    },
    sleepForAnHour() {
      const { now } = Date;
      Date.now = () => now() + 3_600_000;
    },
  },
});
