// @ts-check
// A page's address, without what was typed and, on a live site, without what no preview saw.
import { hash } from './terms.js';

const MAX_ADDRESS_LENGTH = 400;
const STRUCK = '_';

/**
 * A segment of a path, or a pair of a query, which has a `name`. Its `term` is as in
 * `site_terms::of_address`, and its `text` is the segment or the value, unescaped. A name alone,
 * as in `?sale`, counts as a value with an empty name.
 * @typedef {{term: string, text: string, name?: string}} Part
 */

/** @param {string} escaped */
function unescaped(escaped) {
  try {
    return decodeURIComponent(escaped);
  } catch {
    return escaped;
  }
}

/** Tells pages apart in four digits, which cannot hold a text. @param {string} text */
const code = (text) => `~${(hash(text) % 65_521).toString(16).padStart(4, '0')}`;

/**
 * An address with each of its parts replaced by what `replace` gives, if anything.
 * @param {string} address @param {(part: Part, isInPath: boolean) => string | undefined} replace
 */
function mapParts(address, replace) {
  /** @param {string} route @param {number} place */
  const mapRoute = (route, place) => {
    const [path = '', ...query] = route.split('?');
    const segments = path.split('/').map((segment, index, all) => {
      if (/^(https?:|!|)$/.test(segment)) return segment;
      return replace({ term: `${all[index - 1] ?? ''}/${segment}`, text: unescaped(segment) }, place === 0) ?? segment;
    });
    const pairs = [...new URLSearchParams(query.join('?'))].map(([name, value]) => {
      const term = String(new URLSearchParams([[name, value]]));
      return replace(value ? { term, text: value, name } : { term, text: name, name: '' }, false) ?? term;
    });
    return segments.join('/') + (pairs.length ? `?${pairs.join('&')}` : '');
  };
  return address.split('#').map(mapRoute).join('#');
}

export class Addresses {
  /** @type {Set<string>} */
  #linksSeen = new Set();

  /**
   * @param {import('./terms.js').Terms} terms
   * @param {string | undefined} root A hosted site's folder.
   * @param {string | undefined} filePath This page's path, if it is one of a hosted site's files.
   */
  constructor(terms, root, filePath) {
    this.terms = terms;
    this.root = root;
    this.filePath = filePath;
  }

  /** @param {URL | Location} url */
  #whole(url) {
    const route = url.pathname.replace(/\/index\.html?$/, '/') + url.search;
    // Other fragments are places on one page.
    const fragment = /^#[!/]./.test(url.hash) ? url.hash : '';
    if (!this.root) return url.origin + route + fragment;
    return route.slice(route.startsWith(this.root) ? this.root.length : 1) + fragment;
  }

  current() {
    const isFile = location.pathname === this.filePath;
    const screened = mapParts(this.#whole(location), (part, isInPath) => (isInPath && isFile ? undefined : this.#screen(part)));
    return screened.slice(0, MAX_ADDRESS_LENGTH);
  }

  /** What stands for a part that may not be reported. @param {Part} part */
  #screen(part) {
    const { terms } = this;
    const { term, text, name } = part;
    const isOwn = terms.isOwnPart(part, false);
    if (isOwn) this.#learn(part);
    // The links of a page of results repeat its query.
    else terms.typed.add(term);
    if (terms.onlyKnown ? terms.isKnown(term) : isOwn) return undefined;
    if (name === undefined) return isOwn ? code(text) : STRUCK;
    // A value that is no number and that no link leads to is a token or a search, and no page.
    const value = isOwn && (terms.linked.has(term) || /^\d+$/.test(text)) ? code(term) : STRUCK;
    const start = nameTerm(term);
    const mayName = terms.onlyKnown ? terms.isKnown(start) : name !== '';
    return (mayName ? start : `${STRUCK}=`) + value;
  }

  /** @param {Part} part */
  #learn({ term, name }) {
    this.terms.own.add(term);
    if (name !== undefined) this.terms.own.add(nameTerm(term));
  }

  /** Takes the addresses that the site offers for its own. @param {ParentNode} tree */
  learnLinks(tree) {
    for (const link of tree.querySelectorAll('a[href]')) {
      if (!(link instanceof HTMLAnchorElement) || this.#linksSeen.has(link.href)) continue;
      this.#linksSeen.add(link.href);
      if (!link.protocol.startsWith('http')) continue;
      mapParts(this.#whole(new URL(link.href)), (part) => {
        // More may be known of the site by the next time.
        if (!this.terms.isOwnPart(part, true)) return void this.#linksSeen.delete(link.href);
        this.#learn(part);
        if (part.name !== undefined) this.terms.linked.add(part.term);
      });
    }
  }
}

/** A pair's `name=`. @param {string} pair */
const nameTerm = (pair) => pair.slice(0, pair.indexOf('=') + 1);
