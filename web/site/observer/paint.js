// @ts-check
// What an element paints, and in which order a page's elements are painted (CSS 2, appendix E).

/** A tint that is fainter than this hides nothing. The shade behind a dialog is usually darker. */
const MIN_OPACITY = 0.3;
const COLOUR = /\b(?:rgba?|color|(?:ok)?l(?:ab|ch))\([^)]*\)/g;
const TRANSFORMS = ['transform', 'translate', 'rotate', 'scale', 'perspective', 'filter', 'backdrop-filter'];
const MASKS = ['clip-path', 'mask-image'];

/** @typedef {import('./layout.js').Visit} Visit */

/** @param {CSSStyleDeclaration} style @param {string[]} properties */
const hasAny = (style, properties) => properties.some((name) => (style.getPropertyValue(name) || 'none') !== 'none');

/** Whether fixed elements within it are placed by it, and not by the window. @param {CSSStyleDeclaration} style */
export const holdsFixed = (style) =>
  hasAny(style, TRANSFORMS) || /layout|paint|strict|content/.test(style.contain) || /transform|filter/.test(style.willChange);

/** Open modal dialogs and popovers lie over everything. @param {Element} element */
export const isOnTopLayer = (element) =>
  (element.localName === 'dialog' || element.hasAttribute('popover')) && element.matches(':is(:modal, :popover-open)');

/** @param {string} colour A computed colour. */
const alpha = (colour) => Number(/(?:^rgba\(.*,|\/) *([\d.e-]+)\)$/.exec(colour)?.[1] ?? 1);

/** Whether a background hides what is behind it. @param {CSSStyleDeclaration} style @param {number} opacity */
export function hasSolidBackground(style, opacity) {
  const hides = (/** @type {string} */ colour) => alpha(colour) * opacity >= MIN_OPACITY;
  if (hides(style.backgroundColor)) return true;
  return style.backgroundImage.match(COLOUR)?.every(hides) ?? false;
}

/** As `tacit_protocol::page::Fill`. @param {Visit} visit @param {string} kind */
export function fillOf({ element, style, opacity, fixed }, kind) {
  if (opacity < MIN_OPACITY) return 'none';
  if (hasSolidBackground(style, opacity) || style.backdropFilter?.includes('blur')) return 'solid';
  if (kind === 'image') {
    const isPhoto = element.matches('img, video, iframe');
    // Confetti, grain and watermarks let the pointer through, and the eye as well.
    if (style.pointerEvents === 'none' && (fixed || !isPhoto)) return 'none';
    return isPhoto || style.backgroundSize === 'cover' ? 'solid' : 'partial';
  }
  // The box around a phrase that runs over a line's end is mostly its neighbours'.
  if (kind === 'container' || (style.display === 'inline' && element.getClientRects().length > 1)) return 'none';
  if (kind !== 'control' || element.matches('input, select, textarea') || element.textContent?.trim()) return 'partial';
  const hasIcon = style.backgroundImage !== 'none' || /^"[^"]|^url/.test(getComputedStyle(element, '::before').content);
  return hasIcon ? 'partial' : 'none';
}

/**
 * Elements that are painted together: `first`, the layers below zero, the `flow`, then the others.
 * @template T
 * @typedef {{z: number, first: T[], flow: T[], layers: Layer<T>[]}} Layer
 */

/** Floats lie over the flow and under everything that is positioned. */
const FLOAT_Z = 0;
const POSITIONED_Z = 0.5;

/**
 * Where an element's own layer lies, if it has one, and whether that is a stacking context, which
 * also holds the positioned elements within it.
 * @param {Visit} visit
 */
function layering({ element, style, parent }) {
  if (isOnTopLayer(element)) return { z: Number.MAX_SAFE_INTEGER, isContext: true, isTop: true };
  const isPositioned = style.position !== 'static';
  const z = Number(style.zIndex);
  if (!Number.isNaN(z) && (isPositioned || /flex|grid/.test(parent?.style.display ?? ''))) {
    return { z: z || POSITIONED_Z, isContext: true };
  }
  const isContext =
    /fixed|sticky/.test(style.position) ||
    style.opacity !== '1' ||
    style.isolation === 'isolate' ||
    style.mixBlendMode !== 'normal' ||
    hasAny(style, MASKS) ||
    holdsFixed(style);
  if (isContext || isPositioned) return { z: POSITIONED_Z, isContext };
  return style.cssFloat === 'none' ? undefined : { z: FLOAT_Z, isContext: false };
}

/**
 * Sorts boxes from the back to the front. Only they and their ancestors are looked at.
 * @template {{visit: Visit}} T
 * @param {T[]} boxes In the document's order.
 */
export function inPaintOrder(boxes) {
  /** @param {number} z @returns {Layer<T>} */
  const newLayer = (z) => ({ z, first: [], flow: [], layers: [] });
  const page = newLayer(0);
  /** @typedef {{layer: Layer<T>, context: Layer<T>, isFirst: boolean}} Place */
  /** @type {Map<Visit, Place>} */
  const places = new Map();

  /** @param {Visit | undefined} visit @returns {Place} */
  function placeOf(visit) {
    if (!visit) return { layer: page, context: page, isFirst: false };
    const found = places.get(visit);
    if (found) return found;
    const outer = placeOf(visit.parent);
    const own = layering(visit);
    let place = { ...outer, isFirst: false };
    if (own) {
      const layer = newLayer(own.z);
      (own.isTop ? page : own.z === FLOAT_Z ? outer.layer : outer.context).layers.push(layer);
      place = { layer, context: own.isContext ? layer : outer.context, isFirst: true };
    }
    places.set(visit, place);
    return place;
  }

  for (const box of boxes) {
    const { layer, isFirst } = placeOf(box.visit);
    (isFirst ? layer.first : layer.flow).push(box);
  }

  /** @param {Layer<T>} layer @returns {T[]} */
  function painted({ first, flow, layers }) {
    layers.sort((a, b) => a.z - b.z);
    const [below, above] = [layers.filter(({ z }) => z < 0), layers.filter(({ z }) => z >= 0)];
    return [...first, ...below.flatMap(painted), ...flow, ...above.flatMap(painted)];
  }
  return painted(page);
}
