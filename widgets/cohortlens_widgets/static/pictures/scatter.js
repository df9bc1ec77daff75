// The map of samples: one symbol each, a lasso, and the graph's edges where there are any.
import { rowsWith } from "../common/labels.js";
import { clamp, GRID, range, whole } from "../common/numbers.js";
import { channels, mix } from "../common/theme.js";
import { pressStamp, stampOf } from "./stamps.js";
import { fitText, lassoed, Surface, traceLasso, writeIfFree } from "./surface.js";

const MAP_MARGIN = 18;
const HOVER_REACH = 12;
const STACK_SIZES = 6;
// Beyond this many, clusters are only numbered until the map is zoomed.
const NAMED_CLUSTERS = 16;
const LONGEST_CAPTION = 9;

/** Identical samples lie on one spot. For each point, the first on its spot, and their number. */
function findStacks({ x, y }) {
  const firstAt = new Map();
  const [first, size] = [new Uint32Array(x.length), new Uint32Array(x.length)];
  for (let point = 0; point < x.length; point++) {
    const spot = (x[point] << 16) | y[point];
    if (!firstAt.has(spot)) firstAt.set(spot, point);
    first[point] = firstAt.get(spot);
    size[first[point]] += 1;
  }
  return { first, size };
}

export class Scatter extends Surface {
  pointed = -1;
  xs = new Float32Array();
  ys = new Float32Array();

  /**
   * @param {Chosen} selection
   * @param {(row: number) => string[]} about A sample's tooltip.
   */
  constructor(frame, selection, about) {
    super(frame, "cl-map", "Map of the samples");
    this.selection = selection;
    this.about = about;
    selection.watch(() => this.redraw());
  }

  /** @param {MapData} map */
  show(map) {
    this.stacks = findStacks(map);
    this.map = map;
    this.zoom = 1;
    this.panTo(0, 0);
  }

  /**
   * @param {LabelColumn} colors
   * @param {ClusterColumn} clusters A click selects one of these.
   */
  paint(colors, clusters) {
    this.colors = colors;
    this.clusters = clusters;
    this.redraw();
  }

  /** Ring and name one sample, or none, and bring it into view. */
  pointOut(row) {
    this.pointed = row === undefined ? -1 : this.map.rows.indexOf(row);
    if (this.pointed < 0) return this.redraw();
    const corner = (axis) => axis[this.pointed] / GRID - 0.5 / this.zoom;
    this.panTo(corner(this.map.x), corner(this.map.y));
  }

  plotBox() {
    const side = Math.min(this.width, this.height) - 2 * MAP_MARGIN;
    return {
      left: (this.width - side) / 2,
      top: (this.height - side) / 2,
      width: side,
      height: side,
    };
  }

  draw(context) {
    const { canvas } = context;
    context.fillStyle = this.frame.theme.paper;
    context.fillRect(0, 0, this.width + 1, this.height + 1);
    this.#project();
    const image = context.getImageData(0, 0, canvas.width, canvas.height);
    if (this.map.edges) this.#drawEdges(image);
    this.#drawPoints(image);
    context.putImageData(image, 0, 0);
    const { ink, paper, font } = this.frame.theme;
    Object.assign(context, {
      font: font(12, 700),
      fillStyle: ink,
      strokeStyle: paper,
      lineWidth: 3,
    });
    const taken = [];
    if (this.pointed >= 0) this.#ring(context, taken);
    if (this.colors === this.clusters) this.#nameClusters(context, taken);
  }

  describe(point) {
    const nearest = this.#nearest(point);
    if (nearest === undefined) return undefined;
    const { stacks } = this;
    const { rows } = this.map;
    const others = stacks.size[stacks.first[nearest]] - 1;
    return [...this.about(rows[nearest]), others > 0 && `and ${whole(others)} more on this spot`];
  }

  drawPointer(context, point, path) {
    if (path) return traceLasso(context, path, this.frame.theme);
    const nearest = this.#nearest(point);
    if (nearest === undefined) return;
    Object.assign(context, { strokeStyle: this.frame.theme.ink, lineWidth: 1.5 });
    context.arc(this.xs[nearest], this.ys[nearest], this.#radius() + 4, 0, 2 * Math.PI);
    context.stroke();
  }

  click(point) {
    const nearest = this.#nearest(point);
    if (nearest === undefined) return this.selection.choose([]);
    this.selection.choose(rowsWith(this.clusters, this.clusters.codes[this.map.rows[nearest]]));
  }

  drag(path) {
    this.selection.choose(lassoed(path, this.xs, this.ys).map((point) => this.map.rows[point]));
  }

  #project() {
    const { x, y } = this.map;
    if (this.xs.length !== x.length) {
      [this.xs, this.ys] = [new Float32Array(x.length), new Float32Array(x.length)];
    }
    for (let point = 0; point < x.length; point++) {
      this.xs[point] = this.pixelX(x[point] / GRID);
      this.ys[point] = this.pixelY(y[point] / GRID);
    }
  }

  #radius() {
    const spaced = (22 * this.zoom ** 0.4) / this.map.x.length ** 0.27;
    return clamp(Math.round(2 * spaced) / 2, 1.5, 5.5);
  }

  #nearest({ x, y }) {
    let [nearest, least] = [undefined, HOVER_REACH ** 2];
    for (let point = 0; point < this.xs.length; point++) {
      const squared = (this.xs[point] - x) ** 2 + (this.ys[point] - y) ** 2;
      if (squared < least) [nearest, least] = [point, squared];
    }
    return nearest;
  }

  #drawEdges(image) {
    const { source, target } = this.map.edges;
    const dot = { reach: 0, covered: Int16Array.of(0, 0, 255) };
    const { xs, ys } = this;
    const color = channels(
      mix(this.frame.theme.paper, this.frame.theme.ink, this.selection.active ? 0.1 : 0.24),
    );
    const scale = devicePixelRatio;
    for (let edge = 0; edge < source.length; edge++) {
      const [x, y] = [scale * xs[source[edge]], scale * ys[source[edge]]];
      const [right, down] = [scale * xs[target[edge]] - x, scale * ys[target[edge]] - y];
      const steps = Math.min(Math.max(Math.abs(right), Math.abs(down)), image.width);
      for (let step = 1; step < steps; step++) {
        const share = step / steps;
        pressStamp(image, dot, (x + share * right) | 0, (y + share * down) | 0, color, 0.35);
      }
    }
  }

  #drawPoints(image) {
    const { colors, stacks, xs, ys } = this;
    const { rows } = this.map;
    const { mask } = this.selection;
    const everything = !this.selection.active;
    const scale = devicePixelRatio;
    const stamps = this.#stamps(scale * this.#radius());
    // Back to front: not selected, selected but of the quiet level, selected.
    const faded = colors.colors.map((color) => channels(mix(this.frame.theme.paper, color, 0.32)));
    const full = colors.colors.map(channels);
    for (const layer of everything ? [1, 2] : [0, 1, 2]) {
      const drawn = new Int32Array(rows.length).fill(-1);
      for (let point = 0; point < rows.length; point++) {
        const level = colors.codes[rows[point]];
        const own = everything || mask[rows[point]] ? (level === colors.quiet ? 1 : 2) : 0;
        const spot = stacks.first[point];
        if (own !== layer || drawn[spot] === level) continue;
        drawn[spot] = level;
        const size = Math.min((31 - Math.clz32(stacks.size[spot])) >> 1, STACK_SIZES - 1);
        const stamp = stamps[colors.markers[level]][size];
        const color = layer ? full[level] : faded[level];
        pressStamp(image, stamp, (scale * xs[point]) | 0, (scale * ys[point]) | 0, color, 0.85);
      }
    }
  }

  /** For each marker, a stamp for 1, 4, 16, … samples on a spot. */
  #stamps(radius) {
    const grown = (shape) =>
      range(STACK_SIZES).map((size) =>
        stampOf(shape, radius + 0.8 * size ** 1.4 * devicePixelRatio),
      );
    const shapes = Object.entries(this.colors.shapes);
    return Object.fromEntries(shapes.map(([marker, shape]) => [marker, grown(shape)]));
  }

  #ring(context, taken) {
    const [x, y] = [this.xs[this.pointed], this.ys[this.pointed]];
    const { ink, paper } = this.frame.theme;
    context.arc(x, y, 11, 0, 2 * Math.PI);
    Object.assign(context, { strokeStyle: ink, lineWidth: 2.5 }).stroke();
    Object.assign(context, { strokeStyle: paper, lineWidth: 3 });
    const name = this.selection.names[this.map.rows[this.pointed]];
    this.#write(context, fitText(context, name, 200, 4), x, y + (y > 40 ? -22 : 22), taken);
    taken.push({ x, y, half: 12, tall: 18 });
  }

  #write(context, text, x, y, taken) {
    const half = context.measureText(text).width / 2 + 3;
    return writeIfFree(context, text, clamp(x, half, this.width - half), Math.max(y, 8), taken);
  }

  // Named in place, so that the map can be read without telling its colours apart.
  #nameClusters(context, taken) {
    const { rows } = this.map;
    const { codes, levels, captions, medoids } = this.clusters;
    const { active, mask } = this.selection;
    const roomy = levels.length <= this.zoom ** 2 * NAMED_CLUSTERS;
    medoids.forEach((medoid, level) => {
      if (medoid === null) return;
      const own = rows.indexOf(medoid);
      const point = own >= 0 ? own : rows.findIndex((row) => codes[row] === level);
      const [x, y] = [this.xs[point], this.ys[point]];
      if (!(x > 0 && x < this.width && y > 0)) return;
      context.globalAlpha = active && !mask[medoid] ? 0.4 : 1;
      const short = captions[level].length <= LONGEST_CAPTION;
      const named = roomy && short && captions[level] && `${levels[level]}: ${captions[level]}`;
      const texts = [named, fitText(context, levels[level], 110)];
      texts.some((text) => text && this.#write(context, text, x, y - 14, taken));
    });
  }
}
