// @ts-check
// Gives photos to WebGazer's own face tracker and regression.
(() => {
  /** @type {import('./webgazer.d.ts').WebGazer} */
  const webgazer = Reflect.get(window, 'webgazer');
  /** The mesh follows a face from frame to frame, so it sees each photo until it has settled. */
  const SHOWINGS = 3;
  /** @type {Map<string, object | false | null>} */
  const eyes = new Map();
  const canvas = document.createElement('canvas');
  webgazer.applyKalmanFilter(false);

  /** @param {string} url */
  async function measure(url) {
    const photo = await createImageBitmap(await (await fetch(url)).blob());
    [canvas.width, canvas.height] = [photo.width, photo.height];
    canvas.getContext('2d', { willReadFrequently: true })?.drawImage(photo, 0, 0);
    for (let showing = 0; showing < SHOWINGS; showing++) {
      eyes.set(url, await webgazer.getTracker().getEyePatches(canvas, canvas, photo.width, photo.height));
    }
    photo.close();
  }

  /** @param {[string, number, number][]} clicks @param {string[]} tests */
  function predict(clicks, tests) {
    const regression = new webgazer.reg.RidgeReg();
    for (const [url, x, y] of clicks) regression.addData(eyes.get(url), [x, y], 'click');
    return tests.map((url) => regression.predict(eyes.get(url))).map((at) => (at && isFinite(at.x + at.y) ? at : null));
  }

  Object.assign(window, { photos: { measure, predict } });
})();
