// Every gene in one group against another, from the sorted values that `markers.py` sends.
import { range } from "../common/numbers.js";

// A mean has this many steps to each step of a value.
const MEAN_STEPS = 16;

export class GroupValues {
  /**
   * @param {MarkerData} data
   * @param {Uint8Array[]} levels For each group, its values in steps: a gene after another.
   */
  constructor(data, levels) {
    this.data = data;
    this.levels = levels;
  }

  /** @param {MarkerData} data */
  static async inflate(data) {
    const packed = new Blob([data.rises.slice()]).stream();
    const stream = packed.pipeThrough(new DecompressionStream("deflate"));
    const rises = new Uint8Array(await new Response(stream).arrayBuffer());
    const count = data.genes.length;
    let at = 0;
    const levels = data.groups.map(({ kept }) => {
      const own = new Uint8Array(count * kept);
      for (let rank = 0; rank < kept; rank++) {
        for (let place = rank; place < own.length; place += kept) {
          own[place] = rises[at++] + (rank ? own[place - 1] : 0);
        }
      }
      return own;
    });
    return new GroupValues(data, levels);
  }

  values(group, gene) {
    const { low, step, groups } = this.data;
    const { kept } = groups[group];
    const own = this.levels[group].subarray(gene * kept, (gene + 1) * kept);
    return Array.from(own, (level) => low[gene] + level * step[gene]);
  }

  mean(group, gene) {
    const { low, step, groups } = this.data;
    return low[gene] + (groups[group].means[gene] * step[gene]) / MEAN_STEPS;
  }

  /** `markers.compare_groups` for one group against the samples of some others. */
  contrast(first, others) {
    const { genes, groups } = this.data;
    const total = others.reduce((sum, group) => sum + groups[group].size, 0);
    const pooled = (measure) =>
      Float64Array.from(genes, (_, gene) =>
        others.reduce((sum, group) => sum + (groups[group].size * measure(group, gene)) / total, 0),
      );
    const inside = Float64Array.from(genes, (_, gene) => this.mean(first, gene));
    const outside = pooled((group, gene) => this.mean(group, gene));
    const auc = pooled((group, gene) => this.#chanceHigher(first, group, gene));
    const change = inside.map((mean, gene) => mean - outside[gene]);
    const clusters = others.filter((group) => !groups[group].aside);
    const rivals = clusters.length ? clusters : others;
    // As in the table of markers, a change counts for more if no single rival shares it.
    const score = change.map((difference, gene) => {
      const way = Math.sign(difference);
      const leads = rivals.map((group) => way * (inside[gene] - this.mean(group, gene)));
      const consistency = Math.max(way * (2 * auc[gene] - 1), 0);
      return way * consistency ** 2 * (Math.abs(difference) + Math.max(Math.min(...leads), 0));
    });
    const ranked = range(genes.length).sort((a, b) => score[b] - score[a] || change[b] - change[a]);
    const thinned = [first, ...others].some((group) => groups[group].kept < groups[group].size);
    return { inside, outside, change, auc, ranked, thinned };
  }

  /** The share of pairs in which the first group's value is the higher. A tie counts half. */
  #chanceHigher(first, second, gene) {
    const [a, b] = [this.levels[first], this.levels[second]];
    const [m, n] = [this.data.groups[first].kept, this.data.groups[second].kept];
    let [below, notAbove, wins] = [0, 0, 0];
    for (let place = gene * m; place < (gene + 1) * m; place++) {
      while (below < n && b[gene * n + below] < a[place]) below++;
      while (notAbove < n && b[gene * n + notAbove] <= a[place]) notAbove++;
      wins += below + notAbove;
    }
    return wins / (2 * m * n);
  }
}
