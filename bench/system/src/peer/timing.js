// @ts-check
// Times each tracker from the moment the page is told of a camera frame until its result is there.
(() => {
  const WARM_UP_MS = 4000;
  const CLICKS = 45;
  /** @param {number} ms */
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  /** @param {string} module The address of Tacit's module. @param {number} durationMs */
  async function tacit(module, durationMs) {
    /** When the page heard of each frame, by the time that its sample has. @type {Map<number, number>} */
    const heard = new Map();
    const request = HTMLVideoElement.prototype.requestVideoFrameCallback;
    HTMLVideoElement.prototype.requestVideoFrameCallback = function (callback) {
      return request.call(this, (now, frame) => {
        heard.set(frame.captureTime ?? frame.presentationTime, performance.now());
        callback(now, frame);
      });
    };
    /** @type {{times_ms: number[], faces: number}} */
    let run = { times_ms: [], faces: 0 };
    /** @type {typeof import('../../../../web/module/static/tacit.d.ts')} */
    const { startTracker } = await import(module);
    const tracker = await startTracker({
      onSample({ time_ms, reading }) {
        const start = heard.get(time_ms);
        const gap = 'gap' in reading ? reading.gap : undefined;
        if (start === undefined || gap === 'dropped') return;
        run.times_ms.push(performance.now() - start);
        run.faces += Number(!gap || gap === 'blink');
      },
    });
    await sleep(WARM_UP_MS);
    run = { times_ms: [], faces: 0 };
    await sleep(durationMs);
    const { width } = tracker.stream.getVideoTracks()[0].getSettings();
    tracker.stop();
    return { ...run, width };
  }

  /** @param {number} width @param {number} height @param {number} durationMs */
  async function peer(width, height, durationMs) {
    /** @type {import('../../../science/src/webgazer/webgazer.d.ts').WebGazer} */
    const webgazer = Reflect.get(window, 'webgazer');
    // It takes 127.0.0.1 for an insecure address.
    window.alert = () => undefined;
    webgazer.params.camConstraints = { video: { width, height } };
    await webgazer.saveDataAcrossSessions(false).showVideoPreview(false).showPredictionPoints(false).begin();
    while (!webgazer.getTracker().getPositions()) await sleep(100);
    for (let click = 0; click < CLICKS; click++) {
      await sleep(WARM_UP_MS / CLICKS);
      webgazer.recordScreenPosition((click % 3) * 500, (Math.floor(click / 3) % 3) * 300, 'click');
    }
    // Its own loop would add the wait for the display to each frame. Without it, the copy of the
    // frame to its canvas goes uncounted too.
    webgazer.pause();
    await sleep(1000);
    const video = document.querySelector('video');
    /** @type {{times_ms: number[], faces: number}} */
    const run = { times_ms: [], faces: 0 };
    for (const end = performance.now() + durationMs; video && performance.now() < end; ) {
      await sleep(0);
      const start = performance.now();
      run.faces += Number(Boolean(await webgazer.getCurrentPrediction()));
      run.times_ms.push(performance.now() - start);
    }
    return { ...run, width: video?.videoWidth };
  }

  Object.assign(window, { timing: { tacit, peer } });
})();
