// @ts-check
// Tacit's tracker for any page. `tacit.d.ts` documents it.

const base = new URL('../', import.meta.url).href;
/** @type {Promise<import('./program.js').Program> | undefined} */
let loading;

function program() {
  loading ??= import(`${base}module/app.js`)
    .then(async (module) => (await module.default(), module))
    .catch((cause) => {
      loading = undefined;
      throw Object.assign(new Error('The eye tracker could not be downloaded.', { cause }), { name: 'download' });
    });
  return loading;
}

/** @type {typeof import('./tacit.d.ts').listCameras} */
export const listCameras = async () => (await program()).cameras();

/** @type {typeof import('./tacit.d.ts').startTracker} */
export async function startTracker({ camera, onSample, onAdvice, onProgress, onError }) {
  /** @type {Record<string, ((value: never) => void) | undefined>} */
  const listeners = { sample: onSample, advice: onAdvice, progress: onProgress, error: onError ?? reportError };
  let stopped = false;
  // A listener runs outside the program, so that what it throws reaches the console.
  const running = await (await program()).Running.start(base, camera, (name, value) =>
    queueMicrotask(() => stopped || listeners[name]?.(value)),
  );
  return {
    stream: running.stream(),
    stop() {
      if (!stopped) running.free();
      stopped = true;
    },
  };
}

/** @type {typeof import('./tacit.d.ts').loadCalibration} */
export async function loadCalibration(document) {
  const calibrated = new (await program()).Calibrated(document);
  return (sample) => calibrated.gaze(sample);
}
