// @ts-check
// Notes the display frames, the screen of a trial that each holds, when each sound is to be heard,
// and the time that the system gave each click.
(() => {
  /** @type {{time_ms: number, screen: string | null}[]} */
  const displayFrames = [];
  /** @type {number[]} */
  const sounds = [];
  /** @type {number[]} */
  const clicks = [];
  Object.assign(window, { displayFrames, sounds, clicks });

  // The page hears of each click late, as on a busy computer.
  const delay = (/** @type {PointerEvent} */ click) => {
    clicks.push(click.timeStamp);
    for (const end = performance.now() + 60; performance.now() < end; );
  };
  addEventListener("pointerdown", delay, { capture: true });

  // A resize observer runs after all of a frame's animation callbacks, just before painting.
  const observer = new ResizeObserver(() => {
    const shown = document.querySelector(".trial > div:not([hidden])");
    displayFrames.push({ time_ms: performance.now(), screen: shown && shown.classList[0] });
  });
  const watch = () => {
    observer.disconnect();
    observer.observe(document.body);
    requestAnimationFrame(watch);
  };
  watch();

  const start = AudioBufferSourceNode.prototype.start;
  AudioBufferSourceNode.prototype.start = function (when = 0) {
    const context = /** @type {AudioContext} */ (this.context);
    sounds.push(performance.now() + (when - context.currentTime + context.outputLatency) * 1000);
    start.call(this, when);
  };
})();
