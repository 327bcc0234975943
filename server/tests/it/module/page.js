// @ts-check
// Somebody else's page, which uses the module.
(() => {
  /** @typedef {typeof import('../../../../web/module/static/tacit.d.ts')} Tacit */

  /** The class of the last picture that a worker was sent. */
  let sent = '';
  Worker.prototype.postMessage = new Proxy(Worker.prototype.postMessage, {
    apply(post, worker, args) {
      sent = args[0][0].constructor.name;
      return Reflect.apply(post, worker, args);
    },
  });

  // As with a real camera, the first frame cannot be taken.
  let frames = 0;
  window.VideoFrame = new Proxy(VideoFrame, {
    construct(target, args) {
      if (frames++ === 0) throw new DOMException('Invalid source state', 'InvalidStateError');
      return Reflect.construct(target, args);
    },
  });

  /** Tracks until five frames had eyes. @param {string} url @param {object} calibration @param {string?} lacks */
  async function track(url, calibration, lacks) {
    if (lacks) Reflect.deleteProperty(window, lacks);
    /** @type {Tacit} */
    const tacit = await import(url);
    const gazeOf = await tacit.loadCalibration(calibration);
    /** @type {object[][]} */
    const seen = [];
    let eyes = 0;
    const { promise, resolve, reject } = Promise.withResolvers();
    const tracker = await tacit.startTracker({
      onError: reject,
      onSample(sample) {
        seen.push([sample, gazeOf(sample)]);
        if ('webcam' in sample.reading && ++eyes === 5) resolve(seen);
      },
    });
    return promise.finally(tracker.stop);
  }

  /** Breaks one thing after another, and gives the errors' names. @param {string} url */
  async function errors(url) {
    /** @type {Tacit} */
    const tacit = await import(url);
    const start = () =>
      new Promise((_, onError) => {
        const unplug = (/** @type {{stream: MediaStream}} */ { stream }) => stream.getTracks()[0].stop();
        tacit.startTracker({ onSample: () => undefined, onError }).then(unplug, onError);
      }).catch((error) => error.name);
    const names = [await start()];
    navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', 'NotAllowedError'));
    names.push(await start());
    for (const status of [200, 503]) {
      window.fetch = async () => new Response('no networks', { status });
      names.push(await start());
    }
    return [...names, await tacit.loadCalibration({}).catch((error) => error.name)];
  }

  Object.assign(window, { page: { track, errors, sent: () => sent } });
})();
