// @ts-check
// Names each element so that the name is the same for every participant.

/** Frameworks make up names with long numbers or colons, anew for each visit. @param {string} name */
const isStable = (name) => /^[a-z][\w-]{0,40}$/i.test(name) && !/\d{4}/.test(name);

/** Serves one pass over the page. */
export class Selectors {
  /** @type {Map<string, boolean>} */
  #verdicts = new Map();

  /** @param {import('./terms.js').Terms} terms */
  constructor(terms) {
    this.terms = terms;
  }

  /** @param {string} key @param {() => boolean} decide */
  #once(key, decide) {
    const verdict = this.#verdicts.get(key) ?? decide();
    this.#verdicts.set(key, verdict);
    return verdict;
  }

  /** Whether an id or a class may be used. @param {string} name */
  isUsable = (name) => name !== '' && this.#once(name, () => isStable(name) && this.terms.isOwnName(name));

  /** Every copy of a web component has the same ids inside it. @param {Element} element */
  #isRepeated(element) {
    const tree = element.getRootNode();
    if (!(tree instanceof ShadowRoot)) return false;
    const { host } = tree;
    const hasTwin = () =>
      [...document.getElementsByTagName(host.localName)].some((twin) => twin !== host && twin.shadowRoot?.getElementById(element.id));
    return host.getRootNode() !== document || this.#once(`${host.localName} #${element.id}`, hasTwin);
  }

  /**
   * The selectors of an element's or a shadow tree's children.
   * @param {ParentNode} holder @param {string} holderSelector
   */
  ofChildren(holder, holderSelector) {
    /** @type {Map<string, number>} */
    const counts = new Map();
    /** @type {Map<Element, string>} */
    const selectors = new Map();
    for (let child = holder.firstElementChild; child; child = child.nextElementSibling) {
      const tag = child.localName;
      const classes = child.getAttribute('class')?.split(/\s+/).filter(this.isUsable) ?? [];
      const names = [tag, ...new Set(classes.map((name) => `${tag}.${name}`))];
      for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
      // Counting by class keeps a selector when a banner comes or goes beside its element.
      const step = names[1] ?? tag;
      const place = counts.get(step) === 1 ? '' : `:nth-child(${counts.get(step)} of ${step})`;
      const id = child.getAttribute('id') ?? '';
      const hasId = holder instanceof Element && this.isUsable(id) && !this.#isRepeated(child);
      selectors.set(child, hasId ? `#${id}` : `${holderSelector} > ${step}${place}`);
    }
    return selectors;
  }
}
