// @ts-check

/** @returns {string[]} */
export const cart = () => JSON.parse(localStorage.getItem('cart') ?? '[]');

/** @param {string} name */
export function add(name) {
  localStorage.cart = JSON.stringify([...cart(), name]);
}
