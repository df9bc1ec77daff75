// The cases in view. They are the selection: what the table lists, a CSV holds and Python sees.
import { findNames } from "../common/labels.js";
import { range } from "../common/numbers.js";
import { Selection } from "../common/selection.js";
import { Lesions } from "./lesions.js";

const plainText = (text) => text.toLowerCase().replace(/\s/g, "").replace(/[−–—]/g, "-");

/** Whether `text` holds `sought`, and not as the start of a longer number, as +1 is of +10. */
function holdsWhole(text, sought) {
  const [, ...after] = text.split(sought);
  return after.some((rest) => !(/\d$/.test(sought) && /^\d/.test(rest)));
}

/**
 * The `scope` is what was clicked or lassoed, and each `required` lesion narrows it until it is
 * taken off. A `query` looks through the whole cohort, and gives way to them again when cleared.
 */
export class Narrowing extends Selection {
  scope = [];
  required = [];
  query = "";
  /** What the query was taken for: a `row`, a `lesion`, or neither. */
  meant = {};
  #ownChange = false;

  /** @param {ClusterData} data */
  constructor(frame, data) {
    super(frame, data.names);
    this.data = data;
    this.lesions = new Lesions(data.lesions);
    const { codes } = data.clusters;
    const typical = data.silhouette.map((value) => (Number.isNaN(value) ? -2 : value));
    this.order = range(typical.length).sort(
      (a, b) => codes[a] - codes[b] || typical[b] - typical[a] || a - b,
    );
    this.watch(() => this.#ownChange || this.#reset(this.rows));
  }

  get active() {
    return this.scope.length > 0 || this.required.length > 0 || this.query !== "";
  }

  /** The rows in view, by cluster and the most typical first. */
  get listed() {
    return this.active ? this.inView : this.order;
  }

  choose(rows) {
    this.scope = rows;
    this.search("");
  }

  clear() {
    this.required = [];
    this.choose([]);
  }

  toggle(lesion) {
    const others = this.required.filter((each) => each !== lesion);
    this.required = others.length < this.required.length ? others : [...others, lesion];
    this.search("");
  }

  /** Narrow what is in view by a lesion, also if it was a search that brought it there. */
  narrowBy(lesion) {
    if (this.query) {
      const sought = this.meant.lesion;
      this.scope = sought === undefined ? this.inView : [];
      this.required = sought === undefined || sought === lesion ? [] : [sought];
    }
    this.toggle(lesion);
  }

  search(query) {
    this.query = query;
    this.meant = {};
    this.inView = query ? this.#find(query) : this.#narrowed();
    this.#ownChange = true;
    super.choose(this.active ? this.inView : []);
    this.#ownChange = false;
  }

  /** A selection from Python or from a linked explorer replaces everything. */
  #reset(rows) {
    Object.assign(this, { scope: rows, required: [], query: "", meant: {} });
    this.inView = this.#narrowed();
  }

  #narrowed() {
    const inScope = new Uint8Array(this.order.length).fill(this.scope.length ? 0 : 1);
    for (const row of this.scope) inScope[row] = 1;
    const carries = (row) => this.required.every((lesion) => this.lesions.has(row, lesion));
    return this.order.filter((row) => inScope[row] && carries(row));
  }

  #find(query) {
    const { exact, all } = findNames(this.names, query);
    if (exact !== undefined) {
      this.meant = { row: exact };
      return all;
    }
    const lesion = this.lesions.find(query);
    if (lesion >= 0) {
      this.meant = { lesion };
      return this.order.filter((row) => this.lesions.has(row, lesion));
    }
    const texts = this.data.karyotypes ?? this.data.topGenes;
    const sought = plainText(query);
    const holds = texts?.levels.map((text) => holdsWhole(plainText(text), sought));
    return [...new Set([...all, ...this.order.filter((row) => holds?.[texts.codes[row]])])];
  }
}
