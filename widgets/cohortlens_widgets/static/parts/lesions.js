// Who carries which lesion, and which lesion a reader means.
import { range } from "../common/numbers.js";

/** What is left of a lesion's name however it is typed: `−7`, `- 7` and `monosomy 7` are one. */
const lesionKey = (text) =>
  text
    .toLowerCase()
    .replace(/[\s()]/g, "")
    .replace(/[−–—]|^monosomy/g, "-")
    .replace(/^trisomy/, "+")
    .replace(/[,:]/g, ";")
    .replace(/^(\w+[pq])-$/, "del$1");

export class Lesions {
  /** @param {LesionData} data */
  constructor(data) {
    this.data = data;
    this.names = data.names;
    this.keys = data.names.map(lesionKey);
    this.totals = this.count(range(data.offsets.length - 1));
  }

  /** The lesion of this name, or -1. */
  find(text) {
    const exact = this.names.indexOf(text);
    return exact >= 0 ? exact : this.keys.indexOf(lesionKey(text));
  }

  has(row, lesion) {
    const { offsets, lesion: entries } = this.data;
    for (let at = offsets[row]; at < offsets[row + 1]; at++)
      if (entries[at] === lesion) return true;
    return false;
  }

  /** How many of `rows` carry each lesion. A row's entries for one lesion are neighbours. */
  count(rows) {
    const { offsets, lesion } = this.data;
    const counts = new Uint32Array(this.names.length);
    for (const row of rows) {
      for (let at = offsets[row]; at < offsets[row + 1]; at++) {
        if (at === offsets[row] || lesion[at] !== lesion[at - 1]) counts[lesion[at]] += 1;
      }
    }
    return counts;
  }

  /** Where these lesions stand in a row's karyotype, from left to right. */
  spans(row, wanted) {
    const { offsets, lesion, start, end } = this.data;
    const spans = [];
    for (let at = offsets[row]; at < offsets[row + 1]; at++) {
      if (wanted.includes(lesion[at])) spans.push([start[at], end[at]]);
    }
    return spans.sort((a, b) => a[0] - b[0]);
  }
}
