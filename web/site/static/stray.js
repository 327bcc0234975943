// @ts-check
// A hosted site's script has gone to an address from the server's root, such as `/cart.html`.
// The frame's name says which site it was, and so where that address lies.
(() => {
  const { root } = JSON.parse(window.name || '{}');
  if (typeof root !== 'string' || !root.startsWith('/sites/')) return;
  // The bare root leads to the study's first page, which need not be the site's home page.
  const query = location.search || (location.pathname === '/' ? '?' : '');
  location.replace(root + location.pathname.slice(1) + query + location.hash);
})();
