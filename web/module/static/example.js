// @ts-check
// In your own page, import from 'https://YOUR-TACIT/app/module/tacit.js'.
import { loadCalibration, startTracker } from './tacit.js';

/** @template {Element} T @param {string} selector @param {new () => T} kind */
function find(selector, kind) {
  const element = document.querySelector(selector);
  if (element instanceof kind) return element;
  throw new Error(`The page lacks ${selector}.`);
}

const button = find('button', HTMLButtonElement);
const chooser = find('input', HTMLInputElement);
const preview = find('video', HTMLVideoElement);
const status = find('#status', HTMLElement);
const notice = find('#error', HTMLElement);
const dot = find('#dot', HTMLElement);

/** @type {import('./tacit.js').Tracker | undefined} */
let tracker;
/** @type {((sample: import('./tacit.js').Sample) => import('./tacit.js').Gaze) | undefined} */
let gazeOf;

/** @param {unknown} [error] */
function showError(error) {
  notice.hidden = !error;
  notice.textContent = error instanceof Error ? error.message : '';
}

/** @param {unknown} [error] */
function stop(error) {
  tracker?.stop();
  tracker = undefined;
  dot.hidden = true;
  status.textContent = 'The camera is off.';
  button.textContent = 'Start the camera';
  showError(error);
}

async function start() {
  showError();
  tracker = await startTracker({
    onProgress: (fraction) => (status.textContent = `Loading: ${Math.round(fraction * 100)}%`),
    onAdvice: (advice) => (status.textContent = `Tracking: ${advice.replace('_', ' ')}`),
    onError: stop,
    onSample(sample) {
      const gaze = gazeOf?.(sample);
      dot.hidden = gaze?.status !== 'ok';
      if (gaze?.status === 'ok') dot.style.translate = `${gaze.x}px ${gaze.y}px`;
    },
  });
  preview.srcObject = tracker.stream;
  button.textContent = 'Stop the camera';
}

button.addEventListener('click', async () => {
  if (tracker) return stop();
  button.disabled = true;
  await start().catch(stop);
  button.disabled = false;
});

chooser.addEventListener('change', async () => {
  try {
    gazeOf = await loadCalibration(JSON.parse((await chooser.files?.[0]?.text()) ?? ''));
    showError();
  } catch (error) {
    showError(error);
  }
});
