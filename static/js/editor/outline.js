// The state behind a concept tree: which places are open, which children are loaded, and the rows that follow.

import { call, get, ontologyApi } from "../api.js";

const PAGE_SIZE = 200;
const TOP = "";
export const pageOf = (position) => Math.floor(position / PAGE_SIZE);

/** One appearance of a concept. A concept with several parents has a place under each. */
class Place {
  constructor(concept, above) {
    Object.assign(this, { concept, above, depth: above ? above.depth + 1 : -1, open: false, below: null, node: null });
  }

  child(concept) {
    this.below ??= new Map();
    if (!this.below.has(concept)) this.below.set(concept, new Place(concept, this));
    return this.below.get(concept);
  }

  isWithin(concepts) {
    for (let place = this; place; place = place.above) if (concepts.has(place.concept)) return true;
    return false;
  }
}

export class Outline {
  top = Object.assign(new Place(TOP, null), { open: true });
  /** {above, position, total, place}; `place` is missing until that page of children has arrived. */
  rows = [];
  revision = 0;
  #branches = new Map();
  #queue = Promise.resolve();

  /** `view` holds `language` and `deprecated`. `pinned()` gives places whose pages must stay loaded. */
  constructor(view, pinned) {
    Object.assign(this, { view, pinned });
  }

  indexOf = (place) => (place ? this.rows.findIndex((row) => row.place === place) : -1);

  /** Reads every open branch again. `places` are loaded even if they lie far down a long branch. */
  reload = (places = []) => this.#inTurn(() => this.#reload(places));

  /** Makes sure that these pages of a place's children are loaded, and that its open descendants are. */
  load(place, pages = [0]) {
    return this.#inTurn(async () => {
      const nodes = this.#branches.get(place.concept);
      const missing = pages.filter((page) => !nodes || (page * PAGE_SIZE < nodes.length && !nodes[page * PAGE_SIZE]));
      if (!nodes && place.below) return this.#reload([]);
      if (missing.length) {
        const answer = await this.#fetch([{ parent: place.concept, pages: missing }]);
        if (answer.revision !== this.revision) return this.#reload([]);
        this.#store(answer.branches);
      }
      this.flatten();
    });
  }

  /** Opens the way to a concept, through `parent` if given, and returns its place. */
  async openTo(concept, parent) {
    const { path, hidden } = await get(`${ontologyApi}tree/path/`, { concept: parent || concept });
    if (hidden) this.view.deprecated = true;
    const place = [...path, ...(parent ? [concept] : [])].reduce((above, id) => {
      above.open = true;
      return above.child(id);
    }, this.top);
    await this.reload([place]);
    return parent && this.indexOf(place) < 0 ? this.openTo(concept) : place;
  }

  flatten() {
    this.rows = [];
    const stack = [{ above: this.top, next: 0 }];
    while (stack.length) {
      const frame = stack.at(-1);
      const nodes = this.#branches.get(frame.above.concept) ?? [];
      if (frame.next >= nodes.length) {
        stack.pop();
        continue;
      }
      const position = frame.next++;
      const node = nodes[position];
      const place = node && Object.assign(frame.above.child(node.concept), { node });
      this.rows.push({ above: frame.above, position, total: nodes.length, place });
      if (place?.open) stack.push({ above: place, next: 0 });
    }
  }

  #inTurn(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  #fetch = (branches) => call("POST", `${ontologyApi}tree/`, { ...this.view, branches });

  async #reload(places) {
    const pinned = new Set([...places, ...this.pinned()]);
    const wanted = new Map();
    for (const stack = [this.top]; stack.length; ) {
      const above = stack.pop();
      if (!wanted.has(above.concept)) wanted.set(above.concept, { parent: above.concept, pages: [0], including: [] });
      for (const place of above.below?.values() ?? []) {
        if (place.open || pinned.has(place)) wanted.get(above.concept).including.push(place.concept);
        if (place.open) stack.push(place);
      }
    }
    const answer = await this.#fetch([...wanted.values()]);
    this.revision = answer.revision;
    this.#branches.clear();
    this.#store(answer.branches);
    this.flatten();
  }

  #store(branches) {
    for (const { parent, total, concepts } of branches) {
      if (!this.#branches.has(parent)) this.#branches.set(parent, new Array(total));
      for (const node of concepts) this.#branches.get(parent)[node.position] = { ...node, parent };
    }
  }
}
