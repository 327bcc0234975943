// @ts-check
// Finds the elements that can be seen, and the part of each that is not clipped away.
import { fillOf, hasSolidBackground, holdsFixed, inPaintOrder, isOnTopLayer } from './paint.js';
import { Selectors } from './selectors.js';

const MAX_ELEMENTS = 1000;
const MAX_SELECTOR_LENGTH = 400;
const MIN_SIDE_PX = 4;
const UNCLIPPED = { left: -1e6, top: -1e6, right: 1e6, bottom: 1e6 };
const KINDS = Object.entries({
  control: 'a[href], button, input, select, textarea, summary, [role=button], [role=link], [contenteditable]',
  heading: 'h1, h2, h3, h4, h5, h6, [role=heading]',
  image: 'img, svg, video, canvas, iframe, [role=img]',
});
const CONTAINERS = '[id], [role], article, aside, dialog, figure, footer, form, header, li, main, nav, section, table';

/**
 * @typedef {{left: number, top: number, right: number, bottom: number}} Edges
 *
 * @typedef {object} Visit An element, and what those within it take over from it.
 * @property {Element} element
 * @property {CSSStyleDeclaration} style
 * @property {Visit | undefined} parent The element that it is drawn in, which may be a slot.
 * @property {boolean} fixed
 * @property {boolean} isOutOfFlow
 * @property {number} opacity
 * @property {Edges} clip
 * @property {boolean} inText
 * @property {boolean} isBacked Whether a background in its own layer has been found.
 *
 * @typedef {object} Found
 * @property {Visit} visit
 * @property {{selector: string, kind: string, left: number, top: number, width: number, height: number, fixed: boolean}} box
 * @property {{fill: string, may_overlap: boolean, first: number, last: number}} paint As `tacit_protocol::page::Paint`.
 */

/** @param {Edges} a @param {Edges} b @returns {Edges} */
const overlap = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** @param {Visit} visit */
function kindOf({ element, style, inText, isBacked, fixed, opacity }) {
  const named = KINDS.find(([, selector]) => element.matches(selector));
  if (named) return named[0];
  for (let node = element.firstChild; node && (!inText || element.id); node = node.nextSibling) {
    if (node instanceof Text && node.data.trim()) return 'text';
  }
  if (style.backgroundImage.startsWith('url')) return 'image';
  // A box with no name still counts if it may hide another.
  return element.matches(CONTAINERS) || ((fixed || !isBacked) && hasSolidBackground(style, opacity)) ? 'container' : undefined;
}

/** The ancestor that moves and clips an element, if any. @param {Element} element @param {string} position @param {Visit | undefined} parent */
function containingBlock(element, position, parent) {
  if (position !== 'fixed' && position !== 'absolute') return parent;
  let block = isOnTopLayer(element) ? undefined : parent;
  while (block && !(position === 'absolute' && block.style.position !== 'static') && !holdsFixed(block.style)) block = block.parent;
  return block;
}

/** @param {DOMRect} rect @param {CSSStyleDeclaration} style */
const isStuck = (rect, style) =>
  Math.abs(rect.top - parseFloat(style.top)) < 1 || Math.abs(innerHeight - rect.bottom - parseFloat(style.bottom)) < 1;

/** One pass over the page. */
export class Layout {
  /** @type {Found[]} */
  #found = [];
  /** The selectors of elements that a slot may draw. @type {Map<Element, string>} */
  #slotted = new Map();
  #scroll = { x: scrollX, y: scrollY };
  /** @type {ShadowRoot[]} */
  shadowTrees = [];
  /** Whether scrolling alone can change the layout. */
  followsScroll = false;

  /** @param {import('./terms.js').Terms} terms */
  constructor(terms) {
    this.selectors = new Selectors(terms);
    for (const [child, selector] of this.selectors.ofChildren(document.body, 'body')) this.#visit(child, selector, undefined);
    /** From the back to the front. */
    this.painted = inPaintOrder(this.#nearest());
    for (const { visit, box, paint } of this.painted) paint.fill ||= fillOf(visit, box.kind);
  }

  /** @param {Element} element @param {string} selector @param {Visit | undefined} parent */
  #visit(element, selector, parent) {
    const style = getComputedStyle(element);
    const { display, position } = style;
    const opacity = Number(style.opacity) * (parent?.opacity ?? 1);
    if (display === 'none' || opacity === 0) return;
    const rect = element.getBoundingClientRect();
    const block = containingBlock(element, position, parent);
    this.followsScroll ||= position === 'sticky';
    const fixed = (block?.fixed ?? position === 'fixed') || (position === 'sticky' && isStuck(rect, style));
    const isBacked = position === 'static' && (parent?.isBacked ?? false);
    const isOutOfFlow = fixed || position === 'absolute' || position === 'fixed' || (parent?.isOutOfFlow ?? false);
    const [clip, inText] = [block?.clip ?? UNCLIPPED, parent?.inText ?? false];
    /** @type {Visit} */
    const visit = { element, style, parent, fixed, isOutOfFlow, opacity, clip, inText, isBacked };

    if (!block && isOnTopLayer(element) && hasSolidBackground(getComputedStyle(element, '::backdrop'), 1)) {
      const box = { selector: `${selector}::backdrop`, kind: 'container', left: 0, top: 0, width: innerWidth, height: innerHeight, fixed: true };
      this.#add(visit, box, 'solid');
    }
    const seen = overlap(rect, visit.clip);
    const [width, height] = [seen.right - seen.left, seen.bottom - seen.top];
    const isVisible = width >= MIN_SIDE_PX && height >= MIN_SIDE_PX && style.visibility === 'visible' && element.checkVisibility();
    const kind = isVisible ? kindOf(visit) : undefined;
    const [left, top] = fixed ? [seen.left, seen.top] : [seen.left + this.#scroll.x, seen.top + this.#scroll.y];
    const paint = kind ? this.#add(visit, { selector, kind, left, top, width, height, fixed }, '') : undefined;

    if ((!element.firstElementChild && !element.shadowRoot && element.localName !== 'slot') || element.matches('svg, select, textarea, [contenteditable]')) return;
    if (style.overflow !== 'visible' && display !== 'contents' && display !== 'inline') {
      const [across, down] = [style.overflowX === 'visible' ? visit.clip : seen, style.overflowY === 'visible' ? visit.clip : seen];
      visit.clip = { left: across.left, right: across.right, top: down.top, bottom: down.bottom };
    }
    visit.inText ||= kind === 'text' || kind === 'heading';
    visit.isBacked ||= paint !== undefined && hasSolidBackground(style, opacity);
    for (const [child, name] of this.#children(element, selector)) this.#visit(child, name, visit);
    if (paint) paint.last = this.#found.length - 1;
  }

  /** The elements that are drawn in one, with their selectors. @param {Element} element @param {string} selector */
  #children(element, selector) {
    const own = this.selectors.ofChildren(element, selector);
    if (element instanceof HTMLSlotElement && element.assignedNodes().length) {
      return new Map(element.assignedElements().map((child) => [child, this.#slotted.get(child) ?? selector]));
    }
    if (!element.shadowRoot) return own;
    this.shadowTrees.push(element.shadowRoot);
    for (const [child, name] of own) this.#slotted.set(child, name);
    return this.selectors.ofChildren(element.shadowRoot, `${selector}::shadow`);
  }

  /** @param {Visit} visit @param {Found['box']} box @param {string} fill Empty if it is yet to be worked out. */
  #add(visit, box, fill) {
    if (box.selector.length > MAX_SELECTOR_LENGTH) return undefined;
    const mayOverlap = visit.isOutOfFlow || visit.style.display === 'inline';
    const paint = { fill, may_overlap: mayOverlap, first: this.#found.length, last: this.#found.length };
    this.#found.push({ visit, box, paint });
    return paint;
  }

  #nearest() {
    if (this.#found.length <= MAX_ELEMENTS) return this.#found;
    this.followsScroll = true;
    const [top, bottom] = [this.#scroll.y, this.#scroll.y + innerHeight];
    /** @param {Found} found */
    const away = ({ box }) => (box.fixed ? 0 : Math.max(0, box.top - bottom, top - box.top - box.height));
    const nearest = new Set(this.#found.toSorted((a, b) => away(a) - away(b)).slice(0, MAX_ELEMENTS));
    return this.#found.filter((found) => nearest.has(found));
  }

  /** @param {Layout | undefined} other */
  looksLike(other) {
    /** @param {Found} found @param {number} index */
    const isSame = ({ box: a, paint }, index) => {
      const twin = other?.painted[index];
      if (!twin) return false;
      const b = twin.box;
      const moved = Math.hypot(a.left - b.left, a.top - b.top, a.width - b.width, a.height - b.height);
      return a.selector === b.selector && a.fixed === b.fixed && paint.fill === twin.paint.fill && moved < 1;
    };
    return this.painted.length === other?.painted.length && this.painted.every(isSame);
  }
}
