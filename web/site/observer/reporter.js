// @ts-check
// Decides when the page is measured, and sends what has changed.
import { Layout } from './layout.js';

const MAX_LABEL_LENGTH = 60;
const MAX_FAULTS = 30;
/** A page that never rests is measured no more often than this. */
const PERIOD_MS = 100;
/** A page that has rested may use this much of its allowance ahead, and so is reported at once. */
const BURST_MS = 1000;
/** Each millisecond of measuring costs this many, which leaves the processor to the tracker. */
const PROCESSOR_COST = 20;
/** Each element sent costs this many milliseconds, which leaves the connection to the samples. */
const ELEMENT_COST_MS = 2;

export class Reporter {
  /** @type {{url?: string, layout?: Layout, view?: string}} */
  #sent = {};
  /** @type {WeakMap<Element, string>} */
  #labels = new WeakMap();
  /** @type {Set<string>} */
  #faults = new Set();
  /** @type {Set<number>} */
  #termsSent = new Set();
  #timer = 0;
  #dueMs = Infinity;
  #allowedMs = -Infinity;
  /** When the page last changed, if it has not been measured since. @type {number | undefined} */
  #changedMs;
  #awaitsResponse = false;
  #followsScroll = false;
  /** Whether the framing page has said which terms may be reported. */
  #isBriefed = false;
  #listsTerms = false;
  /** Holds the first report back. */
  isHeld = false;

  /**
   * @param {string} tacit The origin to report to.
   * @param {import('./terms.js').Terms} terms
   * @param {import('./address.js').Addresses} addresses
   * @param {(tree: ShadowRoot) => void} watch
   */
  constructor(tacit, terms, addresses, watch) {
    this.tacit = tacit;
    this.terms = terms;
    this.addresses = addresses;
    this.watch = watch;
  }

  /** As `site_message::SiteReport`. @param {object} message @param {number} timeMs When it became true. */
  send(message, timeMs = performance.now()) {
    // The system's clock is the only one that both pages share.
    const report = { ...message, unix_ms: Date.now() - (performance.now() - timeMs), briefed: this.#isBriefed };
    parent.postMessage(JSON.stringify(report), this.tacit);
  }

  /** As `site_message::Briefing`. Everything is then reported afresh. @param {{known: number[], only_known: boolean, list_terms: boolean}} briefing */
  brief({ known, only_known: onlyKnown, list_terms: listsTerms }) {
    for (const term of known) this.terms.known.add(term);
    this.terms.onlyKnown = onlyKnown;
    [this.#isBriefed, this.#listsTerms, this.#sent] = [true, listsTerms, {}];
    this.#schedule(0);
  }

  /** @param {number} dueMs */
  #schedule(dueMs) {
    if (dueMs >= this.#dueMs) return;
    clearTimeout(this.#timer);
    this.#dueMs = dueMs;
    this.#timer = setTimeout(() => this.report(), dueMs - performance.now());
  }

  /** Has the page measured when that is next allowed. @param {number} waitMs */
  check(waitMs = 0) {
    const isNewPage = this.#sent.url !== undefined && this.addresses.current() !== this.#sent.url;
    this.#schedule(isNewPage ? 0 : Math.max(this.#allowedMs, performance.now() + waitMs));
  }

  changed() {
    this.#changedMs = performance.now();
    if (this.#awaitsResponse) this.#schedule(0);
    else this.check();
    this.#awaitsResponse = false;
  }

  /** Hovering and focus may change the page, by its styles alone. */
  mayHaveChanged() {
    this.#changedMs ??= performance.now();
    this.check();
  }

  /** The page's next change answers the participant, and so does not wait its turn. */
  acted() {
    this.#awaitsResponse = true;
  }

  /** @param {boolean} isWholePage */
  scrolled(isWholePage) {
    this.#reportView(performance.now());
    if (this.#followsScroll || !isWholePage) this.changed();
  }

  /** What is pressed is what the page shows now, so that is reported first. @param {PointerEvent} event */
  pressed(event) {
    const timeMs = performance.now();
    this.report();
    this.send({ type: 'press', x: event.clientX, y: event.clientY }, timeMs);
  }

  left() {
    this.#sent = {};
    this.terms.save();
    this.send({ type: 'leave' });
  }

  /** @param {string} text */
  fault(text) {
    if (this.terms.mayHaveTyped || this.#faults.has(text) || this.#faults.size >= MAX_FAULTS) return;
    this.#faults.add(text);
    this.send({ type: 'fault', text: text.slice(0, 300) });
  }

  report() {
    clearTimeout(this.#timer);
    this.#dueMs = Infinity;
    if (!document.body || this.isHeld) return;
    const startMs = performance.now();
    // However late it is measured, the page has looked like this since it last changed.
    const timeMs = this.#changedMs ?? startMs;
    this.#changedMs = undefined;

    const url = this.addresses.current();
    if (url !== this.#sent.url) {
      this.#sent = { url };
      this.send({ type: 'page', url }, timeMs);
    }
    const layout = new Layout(this.terms);
    const isNew = !layout.looksLike(this.#sent.layout);
    this.#followsScroll = layout.followsScroll;
    if (isNew) {
      this.#sent.layout = layout;
      const elements = layout.painted.map(({ visit, box }) => ({ ...box, label: box.kind === 'container' ? '' : this.#label(visit.element) }));
      this.send({ type: 'layout', elements, paint: layout.painted.map(({ paint }) => paint) }, timeMs);
    }
    this.#reportView(startMs);
    layout.shadowTrees.forEach(this.watch);
    this.#learn(layout);

    const costMs = Math.max(PROCESSOR_COST * (performance.now() - startMs), PERIOD_MS + (isNew ? ELEMENT_COST_MS * layout.painted.length : 0));
    // Reports that did not wait their turn run up no debt.
    this.#allowedMs = Math.min(Math.max(this.#allowedMs, startMs - BURST_MS), startMs) + costMs;
    // A carousel glides without a word until it stops.
    if (isNew || document.getAnimations().some(isGliding)) this.check(PERIOD_MS);
  }

  /** @param {number} timeMs */
  #reportView(timeMs) {
    const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
    const view = { type: 'view', scroll_x: scrollX, scroll_y: scrollY, page_width: scrollWidth, page_height: scrollHeight };
    if (this.#sent.url === undefined || JSON.stringify(view) === this.#sent.view) return;
    this.#sent.view = JSON.stringify(view);
    this.send(view, timeMs);
  }

  /** Pages repeat what was typed, so after any typing no new text is read. @param {Element} element */
  #label(element) {
    if (!this.terms.mayHaveTyped) {
      const name = element.getAttribute('aria-label') ?? element.getAttribute('alt');
      const isEditable = element.matches('input, textarea, [contenteditable]');
      const text = name ?? (isEditable || !(element instanceof HTMLElement) ? '' : element.innerText);
      this.#labels.set(element, [...text.slice(0, 300).trim().replace(/\s+/g, ' ')].slice(0, MAX_LABEL_LENGTH).join(''));
    }
    const label = this.#labels.get(element) ?? '';
    return this.terms.onlyKnown && !this.terms.isKnown(label) ? '' : label;
  }

  /** Notes the page's links. A preview also lists them, and the names of hidden elements. @param {Layout} layout */
  #learn({ shadowTrees, selectors }) {
    for (const tree of [document, ...shadowTrees]) {
      this.addresses.learnLinks(tree);
      const named = this.#listsTerms ? tree.querySelectorAll('[id], [class]') : [];
      for (const element of named) [element.getAttribute('id') ?? '', ...element.classList].forEach(selectors.isUsable);
    }
    this.terms.save();
    const hashes = this.#listsTerms ? [...this.terms.own.hashes].filter((term) => !this.#termsSent.has(term)) : [];
    for (const term of hashes) this.#termsSent.add(term);
    if (hashes.length) this.send({ type: 'terms', hashes });
  }
}

/** @param {Animation} animation */
const isGliding = (animation) => animation.playState === 'running' && animation.effect?.getComputedTiming().endTime !== Infinity;
