// @ts-check
// Tells the Tacit page that frames a website its address, scroll, layout and presses, in the
// messages of `tacit_protocol::site_message`. Anywhere else it does nothing.
(() => {
  const script = document.currentScript;
  if (!(script instanceof HTMLScriptElement) || parent === window || parent !== top) return;
  // An imported site may carry the line itself.
  if ('tacitObserves' in window) return;
  Object.assign(window, { tacitObserves: true });
  const tacit = new URL(script.src).origin;
  // Set for a site that Tacit hosts: its folder, and whether this address is one of its files.
  const { root, known } = script.dataset;
  const knownPath = known === undefined ? undefined : location.pathname;

  const MAX_ELEMENTS = 1000;
  const MAX_SELECTOR_LENGTH = 400;
  const MAX_LABEL_LENGTH = 60;
  const MAX_FAULTS = 30;

  /** @param {object} message */
  const send = (message) => parent.postMessage(JSON.stringify(message), tacit);

  // What was typed. Pages repeat it in their text and addresses, so once there has been typing no
  // new text is reported, and typed words are struck from addresses. They are remembered from page
  // to page as hashes that are too short to give a word back.

  const TYPED_KEY = 'tacit-typed';
  const WORD = /[\p{L}\p{N}]+/gu;
  /** @type {Set<number>} */
  let typed = new Set();
  let mayHaveTyped = true;
  let remembers = false;
  try {
    const stored = sessionStorage.getItem(TYPED_KEY);
    typed = new Set(JSON.parse(stored ?? '[]'));
    mayHaveTyped = stored !== null;
    remembers = true;
  } catch {
    // The browser denies framed sites their storage, so anything may have been typed.
  }

  /** @param {string} word */
  const hash = (word) =>
    [...word.toLowerCase()].reduce(
      (sum, letter) => Math.imul(sum ^ (letter.codePointAt(0) ?? 0), 0x01000193),
      0x811c9dc5,
    ) >>> 16;

  /** @param {string} text */
  const withoutTyped = (text) => text.replace(WORD, (word) => (typed.has(hash(word)) ? '_' : word));

  /** @param {Event} event */
  function noteTyping(event) {
    const [field] = event.composedPath();
    if (!(field instanceof HTMLElement) || field.matches('select, [type=checkbox], [type=radio]')) return;
    const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
    const text = field.matches('[type=password]') ? '' : isField ? field.value : field.innerText;
    for (const word of text.match(WORD) ?? []) typed.add(hash(word));
    if (isField) typed.add(hash(`${field.name}=`));
    mayHaveTyped = true;
    if (remembers) sessionStorage.setItem(TYPED_KEY, JSON.stringify([...typed]));
  }

  /** @param {string} part A part of an address, escaped. */
  function cleanPart(part) {
    try {
      const plain = decodeURIComponent(part);
      return withoutTyped(plain) === plain ? part : '_';
    } catch {
      return '_';
    }
  }

  /** @param {string} route A path, perhaps with a query. */
  function cleanRoute(route) {
    const [path = '', ...query] = route.split('?');
    const pairs = [...new URLSearchParams(query.join('?'))].map(([name, value]) => {
      const isTyped = !remembers || typed.has(hash(`${name}=`)) || withoutTyped(value) !== value;
      return [value ? name : withoutTyped(name), isTyped ? '_' : value];
    });
    const cleanPath = path === knownPath ? path : path.split('/').map(cleanPart).join('/');
    return pairs.length ? `${cleanPath}?${new URLSearchParams(pairs)}` : cleanPath;
  }

  function address() {
    const route = cleanRoute(location.pathname + location.search).replace(/\/index\.html?(?=\?|$)/, '/');
    // Other fragments are places on one page.
    const fragment = /^#[!/]./.test(location.hash) ? cleanRoute(location.hash) : '';
    const start = root ? route.split('/').slice(root.split('/').length - 1).join('/') : location.origin + route;
    return (start + fragment).slice(0, MAX_SELECTOR_LENGTH);
  }

  // Layout.

  /**
   * @typedef {{left: number, top: number, right: number, bottom: number}} Edges
   * @typedef {{selector: string, label: string, kind: string, left: number, top: number,
   *   width: number, height: number, fixed: boolean}} Box
   * @typedef {{selector: string, fixed: boolean, clip: Edges, inText: boolean}} Context
   */

  const UNCLIPPED = { left: -1e6, top: -1e6, right: 1e6, bottom: 1e6 };
  const KINDS = Object.entries({
    control: 'a[href], button, input, select, textarea, summary, [role=button], [role=link], [contenteditable]',
    heading: 'h1, h2, h3, h4, h5, h6, [role=heading]',
    image: 'img, svg, video, canvas, iframe, [role=img]',
  });
  const CONTAINERS = '[id], [role], article, aside, dialog, figure, footer, form, header, li, main, nav, section, table';
  /** @type {WeakMap<Element, string>} */
  const labels = new WeakMap();
  /** Whether scrolling alone can change the layout. */
  let followsScroll = false;

  /** Frameworks make up names with long numbers or colons, anew for each visit. @param {string} name */
  const isStable = (name) => /^[a-z][\w-]{0,40}$/i.test(name) && !/\d{4}/.test(name);

  /** @param {Element} element */
  function label(element) {
    if (!mayHaveTyped) {
      const name = element.getAttribute('aria-label') ?? element.getAttribute('alt');
      const isEditable = element.matches('input, textarea, [contenteditable]');
      const text = name ?? (isEditable || !(element instanceof HTMLElement) ? '' : element.innerText);
      labels.set(element, [...text.slice(0, 300).trim().replace(/\s+/g, ' ')].slice(0, MAX_LABEL_LENGTH).join(''));
    }
    return labels.get(element) ?? '';
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style @param {Context} context */
  function kindOf(element, style, context) {
    const named = KINDS.find(([, selector]) => element.matches(selector));
    if (named) return named[0];
    const hasText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
    if (hasText && (!context.inText || element.id)) return 'text';
    if (style.backgroundImage.startsWith('url')) return 'image';
    // A fixed box hides what is under it, unless it is a clear wrapper.
    if (context.fixed) return style.backgroundColor === 'rgba(0, 0, 0, 0)' ? undefined : 'container';
    return element.matches(CONTAINERS) ? 'container' : undefined;
  }

  /** @param {Edges} a @param {Edges} b @returns {Edges} */
  const overlap = (a, b) => ({
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  });

  /** @param {Element} element @param {Context} outer @param {Box[]} boxes */
  function measure(element, outer, boxes) {
    const style = getComputedStyle(element);
    if (style.display === 'none' || style.opacity === '0') return;
    const rect = element.getBoundingClientRect();
    const isFixed = style.position === 'fixed';
    const isSticky = style.position === 'sticky';
    const isStuck =
      isSticky &&
      (Math.abs(rect.top - parseFloat(style.top)) < 1 ||
        Math.abs(innerHeight - rect.bottom - parseFloat(style.bottom)) < 1);
    followsScroll ||= isSticky;
    const context = { ...outer, fixed: outer.fixed || isFixed || isStuck, clip: isFixed ? UNCLIPPED : outer.clip };
    const seen = overlap(rect, context.clip);
    const [width, height] = [seen.right - seen.left, seen.bottom - seen.top];
    const isVisible = width >= 4 && height >= 4 && style.visibility === 'visible' && element.checkVisibility();
    const kind = isVisible ? kindOf(element, style, context) : undefined;
    if (kind && context.selector.length <= MAX_SELECTOR_LENGTH) {
      const { selector, fixed } = context;
      const [left, top] = fixed ? [seen.left, seen.top] : [seen.left + scrollX, seen.top + scrollY];
      const text = kind === 'container' ? '' : label(element);
      boxes.push({ selector, label: text, kind, left, top, width, height, fixed });
    }
    if (element.matches('svg, select, textarea, [contenteditable]')) return;
    if (style.overflow !== 'visible' && style.display !== 'contents') context.clip = seen;
    context.inText ||= kind === 'text' || kind === 'heading';
    measureChildren(element, context, boxes);
    if (element.shadowRoot) {
      measureChildren(element.shadowRoot, { ...context, selector: `${context.selector}::shadow` }, boxes);
    }
  }

  /** @param {ParentNode} holder @param {Context} context @param {Box[]} boxes */
  function measureChildren(holder, context, boxes) {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const child of holder.children) {
      const names = [child.localName, ...[...child.classList].filter(isStable).map((name) => `${child.localName}.${name}`)];
      for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
      // Counting by class keeps a selector when a banner comes or goes beside its element.
      const step = names[1] ?? child.localName;
      const place = counts.get(step) === 1 ? '' : `:nth-child(${counts.get(step)} of ${step})`;
      const hasId = isStable(child.id) && holder instanceof Element && isOwnId(child.id);
      const selector = hasId ? `#${child.id}` : `${context.selector} > ${step}${place}`;
      measure(child, { ...context, selector }, boxes);
    }
  }

  /** @type {Set<string>} */
  const idsBeforeTyping = new Set();

  /** Whether an id is the site's own, and not made from what was typed. @param {string} id */
  function isOwnId(id) {
    if (!mayHaveTyped) idsBeforeTyping.add(id);
    return idsBeforeTyping.has(id) || withoutTyped(id) === id;
  }

  function layout() {
    /** @type {Box[]} */
    const boxes = [];
    followsScroll = false;
    measureChildren(document.body, { selector: 'body', fixed: false, clip: UNCLIPPED, inText: false }, boxes);
    if (boxes.length <= MAX_ELEMENTS) return boxes;
    followsScroll = true;
    /** @param {Box} box */
    const away = (box) => (box.fixed ? 0 : Math.max(0, box.top - scrollY - innerHeight, scrollY - box.top - box.height));
    const nearest = new Set(boxes.toSorted((a, b) => away(a) - away(b)).slice(0, MAX_ELEMENTS));
    return boxes.filter((box) => nearest.has(box));
  }

  /** @param {Box} a @param {Box | undefined} b */
  const isSame = (a, b) =>
    a.selector === b?.selector &&
    a.fixed === b.fixed &&
    Math.hypot(a.left - b.left, a.top - b.top, a.width - b.width, a.height - b.height) < 1;

  // Reports.

  /** @type {{url?: string, boxes?: Box[], view?: string}} */
  let sent = {};
  let layoutTimer = 0;
  let nextLayoutMs = 0;

  function reportView() {
    const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
    const view = { type: 'view', scroll_x: scrollX, scroll_y: scrollY, page_width: scrollWidth, page_height: scrollHeight };
    if (sent.url === undefined || JSON.stringify(view) === sent.view) return;
    sent.view = JSON.stringify(view);
    send(view);
  }

  function report() {
    clearTimeout(layoutTimer);
    layoutTimer = 0;
    if (!document.body) return;
    const url = address();
    if (url !== sent.url) {
      sent = { url };
      send({ type: 'page', url });
    }
    const boxes = layout();
    if (boxes.length !== sent.boxes?.length || !boxes.every((box, index) => isSame(box, sent.boxes?.[index]))) {
      sent.boxes = boxes;
      send({ type: 'layout', elements: boxes });
    }
    reportView();
    // A large page that never rests must not take the processor or the connection from the tracker.
    nextLayoutMs = performance.now() + 100 + 2 * boxes.length;
  }

  function changed() {
    const isNewPage = sent.url !== undefined && address() !== sent.url;
    if (isNewPage) clearTimeout(layoutTimer);
    if (isNewPage || !layoutTimer) layoutTimer = setTimeout(report, isNewPage ? 0 : nextLayoutMs - performance.now());
  }

  /** @type {Set<string>} */
  const faults = new Set();

  /** @param {string} text */
  function fault(text) {
    if (mayHaveTyped || faults.has(text) || faults.size >= MAX_FAULTS) return;
    faults.add(text);
    send({ type: 'fault', text: text.replaceAll(root ? tacit + root : tacit, '/').slice(0, 300) });
  }

  /** @param {string} type @param {(event: Event) => void} listener */
  const on = (type, listener) => {
    addEventListener(type, listener, { capture: true, passive: true });
    // `load` of a picture reaches the document, but not the window.
    if (type === 'load') document.addEventListener(type, listener, true);
  };

  on('input', noteTyping);
  on('scroll', ({ target }) => {
    reportView();
    if (followsScroll || target !== document) changed();
  });
  on('pointerdown', (event) => {
    if (event instanceof PointerEvent && event.isTrusted) send({ type: 'press', x: event.clientX, y: event.clientY });
  });
  on('pagehide', () => {
    sent = {};
    send({ type: 'leave' });
  });
  on('error', (event) => {
    const { target } = event;
    if (event instanceof ErrorEvent) fault(`A script failed: ${event.message}`);
    else if (target instanceof Element) fault(`${target.getAttribute('src') ?? target.getAttribute('href')} did not load.`);
  });
  on('unhandledrejection', (event) => {
    if (event instanceof PromiseRejectionEvent) fault(`A script failed: ${event.reason}`);
  });
  const CHANGES = 'DOMContentLoaded animationend focusin hashchange load pageshow pointerover popstate resize transitionend';
  for (const type of CHANGES.split(' ')) on(type, changed);
  new MutationObserver(changed).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  // Late fonts, shadow trees and `pushState` announce nothing.
  setInterval(changed, 1000);
  changed();
})();
