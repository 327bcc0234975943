// @ts-check
// Which of a page's terms (parts of addresses, ids, classes and labels) are the site's own, and
// which may be the participant's. Terms are only ever held as the hashes of `site_terms::hash`.

const WORD = /[\p{L}\p{N}]+/gu;
/** A quantity or a page number says nothing about a person, and sites number their things too. */
const SHORT_NUMBER = /^\d{1,3}$/;
const NUMBERED_NAME = /^[a-z]+-\d{1,3}$/i;
const MAX_REMEMBERED = 20_000;
/** How long after a keystroke a page may still be writing it into its address. */
const ECHO_MS = 1000;

/** @param {string} term */
export function hash(term) {
  let sum = 0x811c9dc5;
  for (const letter of term.toLowerCase()) sum = Math.imul(sum ^ (letter.codePointAt(0) ?? 0), 0x01000193);
  return sum >>> 0;
}

/** Hashes that last from page to page, in the tab's own storage. */
class Memory {
  /** @param {string} key */
  constructor(key) {
    this.key = key;
    /** @type {Set<number>} */
    this.hashes = new Set();
    this.lasts = true;
    try {
      this.hashes = new Set(JSON.parse(sessionStorage.getItem(key) ?? '[]'));
    } catch {
      // The browser denies framed sites their storage.
      this.lasts = false;
    }
    this.savedSize = this.hashes.size;
  }

  /** @param {string} term */
  has = (term) => this.hashes.has(hash(term));

  /** @param {string} term */
  add = (term) => this.hashes.add(hash(term));

  save() {
    if (this.hashes.size === this.savedSize) return;
    this.savedSize = this.hashes.size;
    try {
      sessionStorage.setItem(this.key, JSON.stringify([...this.hashes].slice(-MAX_REMEMBERED)));
    } catch {
      this.lasts = false;
    }
  }
}

export class Terms {
  /** Typed words, the fields that took them as `field NAME`, and the terms that repeated them. */
  typed = new Memory('tacit-typed');
  /** Terms that were found to be the site's own. Later typing does not change that. */
  own = new Memory('tacit-own');
  /** The pairs of queries that the site's links lead to. */
  linked = new Memory('tacit-linked');
  /** What a hosted site's files hold, or what previews saw of a live one. @type {Set<number>} */
  known = new Set();
  /** Whether only known terms may be reported, as for a participant on a live site. */
  onlyKnown = false;
  echoEndMs = 0;

  get mayHaveTyped() {
    return this.typed.hashes.size > 0 || !this.typed.lasts;
  }

  /** @param {EventTarget | undefined} field */
  noteTyping(field) {
    if (!(field instanceof HTMLElement) || field.matches('select, [type=checkbox], [type=radio]')) return;
    const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
    const text = field.matches('[type=password]') ? '' : isField ? field.value : field.innerText;
    for (const word of text.match(WORD) ?? []) this.typed.add(word);
    this.typed.add(`field ${(isField && field.name) || field.id}`);
    this.echoEndMs = performance.now() + ECHO_MS;
    this.save();
  }

  /** What follows a press is no echo of a keystroke. */
  notePress() {
    this.echoEndMs = 0;
  }

  save() {
    for (const memory of [this.typed, this.own, this.linked]) memory.save();
  }

  /** @param {string} term */
  isKnown = (term) => this.known.has(hash(term));

  /** Whether each typed word in a text passes a test. @param {string} text @param {(word: string) => boolean} isHarmless */
  #passes = (text, isHarmless) => (text.match(WORD) ?? []).every((word) => !this.typed.has(word) || isHarmless(word));

  /**
   * Whether a part of an address is free of typed text. A site that links to a word of its own
   * does not repeat the participant, even if they have typed that word too.
   * @param {import('./address.js').Part} part @param {boolean} isLinked
   */
  isOwnPart({ term, text, name }, isLinked) {
    if (this.isKnown(term) || this.own.has(term)) return true;
    if (this.typed.has(term)) return false;
    if (name === '' && this.typed.has(`field ${text}`)) return true;
    if (name && (!this.typed.lasts || this.typed.has(`field ${name}`))) return false;
    if (!isLinked) return this.#passes(text, (word) => SHORT_NUMBER.test(word) && performance.now() > this.echoEndMs);
    return this.onlyKnown || this.#passes(text, (word) => SHORT_NUMBER.test(word) || this.isKnown(word));
  }

  /** Whether an id or a class may stand in a selector. @param {string} name */
  isOwnName(name) {
    if (this.isKnown(name)) return true;
    if (this.onlyKnown && !NUMBERED_NAME.test(name)) return false;
    if (this.own.has(name)) return true;
    const isOwn = this.#passes(name, (word) => SHORT_NUMBER.test(word) || this.isKnown(word));
    if (isOwn) this.own.add(name);
    return isOwn;
  }
}
