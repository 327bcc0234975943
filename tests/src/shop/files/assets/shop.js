// @ts-check
import { add, cart } from './cart.js';

/** @type {{id: number, name: string, price: number, picture: string}[]} */
const products = await (await fetch('/products.json')).json();
const search = new URLSearchParams(location.search).get('q');

const list = () =>
  products.map(
    ({ id, name, price, picture }) => `<article id="product-${id}">
      <img src="${picture}" alt="A cup of ${name}" width="240" height="240">
      <div><h2>${name}</h2><p class="price">€${price}.00</p><button data-add="${name}">Add to cart</button></div>
    </article>`,
  );
const isCart = document.body.dataset.page === 'cart';
const content = isCart ? cart().map((name) => `<p class="item">${name}</p>`) : list();
const banner = '<aside id="banner">This shop uses cookies. <button id="accept">Accept</button></aside>';

document.body.innerHTML = `
  <header>
    <button id="menu">Menu</button>
    <form action="/"><input id="search" name="q" aria-label="Search"></form>
    <a id="cart-link" href="/cart.html">Cart (${cart().length})</a>
  </header>
  <nav hidden><a href="/">All teas</a><a href="https://elsewhere.invalid/">Our growers</a></nav>
  <main><h1></h1>${content.join('')}</main>
  ${document.cookie.includes('consent=yes') ? '' : banner}`;

/** @param {string} selector @param {string} text */
const write = (selector, text) => document.querySelector(selector)?.replaceChildren(text);
write('h1', search ? `Results for ${search}` : document.title);

document.addEventListener('click', ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.id === 'menu') document.querySelector('nav')?.toggleAttribute('hidden');
  if (target.id === 'accept') {
    document.cookie = 'consent=yes; path=/; max-age=3600';
    document.querySelector('#banner')?.remove();
  }
  if (target.dataset.add) {
    add(target.dataset.add);
    write('#cart-link', `Cart (${cart().length})`);
    history.replaceState(null, '', '/');
  }
});
