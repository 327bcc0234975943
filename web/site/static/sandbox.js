// @ts-check
// Runs before a hosted site's own scripts, and makes up for two things: the sandbox has no storage
// or cookies, and the site now lives in a folder, where it expected to be at a server's root.
(() => {
  const { root = '/', origin = '' } = document.currentScript?.dataset ?? {};

  // A frame's name outlives its pages, and ends with the frame.
  /** @type {Record<string, Record<string, string>>} */
  let saved = {};
  try {
    saved = JSON.parse(window.name).tacit ?? {};
  } catch {
    // This is the frame's first page.
  }

  // `stray.js` needs the root, for nothing here can see a script set `location`.
  const save = () => {
    window.name = JSON.stringify({ tacit: saved, root });
  };
  save();

  /** @param {string} area @returns {Storage} */
  function storage(area) {
    const items = (saved[area] = Object.assign(Object.create(null), saved[area]));
    /** @type {Storage} */
    const methods = {
      get length() {
        return Object.keys(items).length;
      },
      key: (index) => Object.keys(items)[index] ?? null,
      getItem: (key) => items[key] ?? null,
      setItem: (key, value) => ((items[key] = String(value)), save()),
      removeItem: (key) => (delete items[key], save()),
      clear: () => Object.keys(items).forEach(methods.removeItem),
    };
    return new Proxy(items, {
      get: (_, key) => Reflect.get(key in methods ? methods : items, key),
      set: (_, key, value) => (methods.setItem(String(key), value), true),
      deleteProperty: (_, key) => (methods.removeItem(String(key)), true),
    });
  }

  for (const area of ['localStorage', 'sessionStorage']) {
    Object.defineProperty(window, area, { value: storage(area) });
  }
  const cookies = storage('cookies');
  Object.defineProperty(document, 'cookie', {
    get: () => Object.entries(cookies).map((cookie) => cookie.join('=')).join('; '),
    set(text) {
      const [, name = '', value = ''] = /^\s*([^=;]*)=?([^;]*)/.exec(text) ?? [];
      const expiry = Date.parse(/;\s*expires=([^;]*)/i.exec(text)?.[1] ?? '');
      if (expiry < Date.now() || /;\s*max-age=(0|-)/i.test(text)) cookies.removeItem(name);
      else cookies.setItem(name, value);
    },
  });

  /** Where the copy keeps an address, as the server's `Copy::path` does. @param {string | URL} address */
  function local(address) {
    const url = URL.parse(address, document.baseURI);
    if (!url?.protocol.startsWith('http') || String(address).startsWith('#')) return address;
    const isHere = url.host === location.host;
    if (isHere && (url.pathname.startsWith(root) || url.pathname === '/app/site/observer.js')) return address;
    const folder = isHere || url.origin === origin ? '' : `_/${url.protocol.slice(0, -1)}/${url.host}/`;
    return root + folder + url.pathname.slice(1) + url.search + url.hash;
  }

  /** Has one argument of a method made local. @param {object} owner @param {string} name @param {number} index */
  function redirect(owner, name, index) {
    const original = Reflect.get(owner, name);
    /** @this {unknown} @param {unknown[]} parts */
    function redirected(...parts) {
      const address = parts[index];
      if (typeof address === 'string' || address instanceof URL) parts[index] = local(address);
      else if (address instanceof Request) parts[index] = String(local(address.url));
      return original.apply(this, parts);
    }
    Reflect.set(owner, name, redirected);
  }

  redirect(window, 'fetch', 0);
  redirect(XMLHttpRequest.prototype, 'open', 1);
  redirect(History.prototype, 'pushState', 2);
  redirect(History.prototype, 'replaceState', 2);
  window.open = (address) => (location.assign(local(address ?? '')), null);

  // These start to load as soon as they have an address.
  const LOADERS = { src: [HTMLImageElement, HTMLScriptElement], href: [HTMLLinkElement] };
  for (const [name, classes] of Object.entries(LOADERS)) {
    for (const { prototype } of classes) {
      const own = Object.getOwnPropertyDescriptor(prototype, name);
      Object.defineProperty(prototype, name, {
        ...own,
        set(address) {
          own?.set?.call(this, local(address));
        },
      });
    }
  }

  /** @param {Element} element @param {string} name */
  function mend(element, name) {
    const address = element.getAttribute(name);
    if (address && local(address) !== address) element.setAttribute(name, String(local(address)));
  }

  const SOURCES = '[src], [poster], link[href]';
  new MutationObserver((changes) => {
    for (const node of changes.flatMap((change) => (change.attributeName ? [change.target] : [...change.addedNodes]))) {
      if (!(node instanceof Element)) continue;
      for (const element of [node, ...node.querySelectorAll(SOURCES)].filter((each) => each.matches(SOURCES))) {
        for (const name of ['src', 'poster', 'href']) mend(element, name);
      }
    }
  }).observe(document, { subtree: true, childList: true, attributeFilter: ['src', 'poster'] });

  // Links and forms are mended last, so that the site's own handlers see what they wrote.
  for (const [type, selector, name] of /** @type {const} */ ([['click', 'a[href]', 'href'], ['submit', 'form', 'action']])) {
    addEventListener(type, (event) => {
      const element = event.composedPath().find((node) => node instanceof Element && node.matches(selector));
      if (event.defaultPrevented || !(element instanceof Element)) return;
      element.removeAttribute('target');
      mend(element, name);
    });
  }
})();
