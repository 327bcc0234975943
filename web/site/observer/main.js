// @ts-check
// Tells the Tacit page that frames a website its address, scroll, layout and presses, in the
// messages of `tacit_protocol::site_message`. Anywhere else it does nothing.
//
// The build joins this folder's modules into the one classic script `/app/site/observer.js`, so no
// two of them may declare the same name.
import { Addresses } from './address.js';
import { Reporter } from './reporter.js';
import { Terms } from './terms.js';

/** Where, in its folder, a hosted site's terms are served. */
const TERMS_FILE = '.tacit-terms';
const CHANGES = 'animationend animationstart load slotchange toggle transitionend transitionrun';
const WINDOW_CHANGES = 'DOMContentLoaded hashchange pageshow popstate resize';

/** @param {EventTarget} target @param {string} types @param {(event: Event) => void} listener */
function on(target, types, listener) {
  for (const type of types.split(' ')) target.addEventListener(type, listener, { capture: true, passive: true });
}

/** @param {HTMLScriptElement} script */
function observe(script) {
  const tacit = new URL(script.src).origin;
  // Set for a site that Tacit hosts: its folder, and whether this address is one of its files.
  const { root, known } = script.dataset;
  const terms = new Terms();
  const addresses = new Addresses(terms, root, known === undefined ? undefined : location.pathname);
  const reporter = new Reporter(tacit, terms, addresses, watch);
  const changed = () => reporter.changed();
  const mutations = new MutationObserver(changed);
  const watched = new WeakSet();

  /** Little that happens in a shadow tree is heard outside it. @param {Document | ShadowRoot} tree */
  function watch(tree) {
    if (watched.has(tree)) return;
    watched.add(tree);
    mutations.observe(tree, { subtree: true, childList: true, attributes: true, characterData: true });
    on(tree, CHANGES, changed);
    on(tree, 'focusin pointerover', () => reporter.mayHaveChanged());
    on(tree, 'scroll', ({ target }) => reporter.scrolled(target === document));
  }

  /** @type {Promise<void> | undefined} */
  let fileTerms;
  /** They matter only once something is typed. Without them, more is taken for typed. */
  const fetchFileTerms = () =>
    (fileTerms ??= fetch(root + TERMS_FILE, { signal: AbortSignal.timeout(5000) })
      .then((response) => response.json())
      .then((/** @type {number[]} */ hashes) => hashes.forEach((term) => terms.known.add(term)))
      .catch(() => undefined));
  if (root) {
    on(window, 'focusin', (event) => event.composedPath()[0] instanceof HTMLInputElement && fetchFileTerms());
    on(window, 'input', fetchFileTerms);
    reporter.isHeld = terms.mayHaveTyped;
    if (reporter.isHeld) fetchFileTerms().then(() => ((reporter.isHeld = false), reporter.report()));
  }

  watch(document);
  on(window, WINDOW_CHANGES, changed);
  on(window, 'input', (event) => terms.noteTyping(event.composedPath()[0]));
  on(window, 'pointerdown', (event) => {
    if (!(event instanceof PointerEvent && event.isTrusted)) return;
    reporter.pressed(event);
    terms.notePress();
    reporter.acted();
  });
  on(window, 'click', (event) => event.isTrusted && reporter.acted());
  on(window, 'keydown', (event) => event instanceof KeyboardEvent && /^(Enter|Escape)$/.test(event.key) && reporter.acted());
  on(window, 'pagehide', () => reporter.left());
  on(window, 'message', (event) => {
    if (!(event instanceof MessageEvent) || event.source !== parent || event.origin !== tacit) return;
    // The site's own listeners expect no such message.
    event.stopImmediatePropagation();
    reporter.brief(JSON.parse(event.data));
  });

  /** @param {string} text */
  const fault = (text) => reporter.fault(text.replaceAll(root ? tacit + root : tacit, '/'));
  on(window, 'error', (event) => {
    const { target } = event;
    if (event instanceof ErrorEvent) fault(`A script failed: ${event.message}`);
    else if (target instanceof Element) fault(`${target.getAttribute('src') ?? target.getAttribute('href')} did not load.`);
  });
  on(window, 'unhandledrejection', (event) => event instanceof PromiseRejectionEvent && fault(`A script failed: ${event.reason}`));

  // Late fonts, new shadow trees and `pushState` announce nothing.
  setInterval(() => reporter.check(), 1000);
  reporter.send({ type: 'hello' });
  changed();
}

// An imported site may carry the line itself.
if (document.currentScript instanceof HTMLScriptElement && parent !== window && parent === top && !('tacitObserves' in window)) {
  Object.assign(window, { tacitObserves: true });
  observe(document.currentScript);
}
