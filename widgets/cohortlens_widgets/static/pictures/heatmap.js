// The square of all pairs, with strips of labels above it and the selection beside it.
import { labelOf } from "../common/labels.js";
import { clamp, figures } from "../common/numbers.js";
import { isDark } from "../common/theme.js";
import { shadeRamps, shadeSquare } from "./shading.js";
import { fitText, Surface } from "./surface.js";

const STRIP = 16;
const NAMES_WIDTH = 84;

/** Where the pair of two different rows lies in SciPy's condensed form. */
function pairIndex(count, a, b) {
  const [low, high] = a < b ? [a, b] : [b, a];
  return count * low - (low * (low + 1)) / 2 + high - low - 1;
}

export class HeatMap extends Surface {
  thresholded = true;
  /** @type {Float32Array} */
  square;
  #image = document.createElement("canvas");
  #cursor = { row: 0, column: 0 };

  /**
   * @param {ThresholdData} data
   * @param {Chosen} selection
   */
  constructor(frame, data, selection) {
    super(frame, "cl-heatmap", "Heat map of the distances between samples");
    this.data = data;
    this.selection = selection;
    this.count = data.names.length;
    this.maxZoom = Math.max(1, this.count / 6);
    this.element.style.setProperty("--cl-strips", `${(data.annotations.length + 1) * STRIP + 4}px`);
    this.glass.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.click(this.#centre(this.#cursor));
    });
    selection.watch(() => this.redraw());
  }

  /** Put the samples in this order. The square is laid out once, so that a new cut is one pass. */
  arrange(order) {
    const { count } = this;
    this.order = order;
    this.square ??= new Float32Array(count * count);
    for (let row = 0; row < count; row++) {
      for (let column = 0; column < row; column++) {
        const distance = this.data.distances[pairIndex(count, order[row], order[column])];
        this.square[row * count + column] = this.square[column * count + row] = distance;
      }
    }
    this.redraw();
  }

  cut(threshold, components) {
    this.threshold = threshold;
    this.strips = [...this.data.annotations, components];
    this.redraw();
  }

  /** Zoom until names can be read, with this sample in the middle. */
  reveal(sample) {
    this.zoom = clamp(this.count / 30, 1, this.maxZoom);
    const corner = (this.order.indexOf(sample) + 0.5) / this.count - 0.5 / this.zoom;
    this.panTo(corner, corner);
  }

  plotBox() {
    const top = this.strips.length * STRIP + 4;
    const side = Math.min(this.width - NAMES_WIDTH, this.height - top);
    return { left: NAMES_WIDTH, top, width: side, height: side };
  }

  draw(context) {
    this.#drawPairs(context);
    Object.assign(context, { font: this.frame.theme.font(10.5), textBaseline: "middle" });
    for (const [at, strip] of this.strips.entries()) this.#drawStrip(context, strip, at * STRIP);
    this.#drawSelection(context);
    if ((this.box.width * this.zoom) / this.count >= 10) this.#drawNames(context);
  }

  describe(point) {
    const { row, column } = this.#cell(point);
    if (!this.#covers(point)) return undefined;
    if (point.y < this.box.top) return this.#about(column);
    if (point.x < this.box.left || row === column) return this.#about(row);
    const distance = this.square[row * this.count + column];
    const side = distance < Math.fround(this.threshold) ? "under" : "not under";
    const [first] = this.data.annotations;
    const named = (sample) =>
      first ? `${this.data.names[sample]} · ${labelOf(first, sample)}` : this.data.names[sample];
    const pair = [this.order[row], this.order[column]].map(named);
    return [`${figures(distance)}, ${side} the cut`, ...pair];
  }

  drawPointer(context, point, path) {
    const { left, top, width } = this.box;
    context.strokeStyle = this.frame.theme.contrast;
    context.lineWidth = 1.5;
    context.rect(left, top, width, width);
    context.clip();
    const outline = (firstRow, lastRow, firstColumn, lastColumn) => {
      const [x, y] = [this.pixelX(firstColumn / this.count), this.pixelY(firstRow / this.count)];
      const right = this.pixelX((lastColumn + 1) / this.count);
      context.strokeRect(x, y, right - x, this.pixelY((lastRow + 1) / this.count) - y);
    };
    if (path) return outline(...this.#span(path), ...this.#span(path));
    if (!this.#covers(point)) return;
    const { row, column } = this.#cell(point);
    context.lineWidth = 1;
    if (point.y >= top) outline(row, row, -1, this.count);
    if (point.x >= left) outline(-1, this.count, column, column);
  }

  click(point) {
    const { row, column } = this.#cell(point);
    const places = [point.y >= this.box.top ? [row] : [], point.x >= this.box.left ? [column] : []];
    const pair = new Set(places.flat());
    this.selection.choose([...pair].map((place) => this.order[place]));
  }

  drag(path) {
    const [first, last] = this.#span(path);
    this.selection.choose(this.order.slice(first, last + 1));
  }

  arrowKey(right, down) {
    const row = clamp(this.#cursor.row + down, 0, this.count - 1);
    const column = clamp(this.#cursor.column + right, 0, this.count - 1);
    this.#cursor = { row, column };
    const follow = (corner, place) =>
      clamp(corner, (place + 1) / this.count - 1 / this.zoom, place / this.count);
    this.panTo(follow(this.corner.x, column), follow(this.corner.y, row));
    queueMicrotask(() => this.pointAt(this.#centre(this.#cursor)));
  }

  #centre({ row, column }) {
    return {
      x: this.pixelX((column + 0.5) / this.count),
      y: this.pixelY((row + 0.5) / this.count),
    };
  }

  #covers({ x, y }) {
    const { left, top, width } = this.box;
    return (x >= left || y >= top) && x <= left + width && y <= top + width;
  }

  #cell(point) {
    const { x, y } = this.unit(point);
    const place = (share) => clamp(Math.floor(share * this.count), 0, this.count - 1);
    return { row: place(y), column: place(x) };
  }

  /** The first and last place that a drag covers, along whichever side it went further. */
  #span(path) {
    const [from, to] = [this.#cell(path[0]), this.#cell(path.at(-1))];
    const side = Math.abs(to.row - from.row) > Math.abs(to.column - from.column) ? "row" : "column";
    return [from[side], to[side]].sort((a, b) => a - b);
  }

  #about(place) {
    const sample = this.order[place];
    const labels = this.strips.map((strip) => `${strip.name}: ${labelOf(strip, sample)}`);
    return [this.data.names[sample], ...labels];
  }

  #drawPairs(context) {
    const { count, box, data } = this;
    const shown = count / this.zoom;
    const cells = Math.min(Math.ceil(shown) + 1, count);
    const first = (corner) => Math.min(Math.floor(corner * count), count - cells);
    const side = Math.min(cells, Math.round(box.width * devicePixelRatio));
    const part = { row: first(this.corner.y), column: first(this.corner.x), cells, side };
    const ramps = shadeRamps(this.frame.theme, data.ramp, this.thresholded);
    const pixels = shadeSquare(this.square, part, Math.fround(this.threshold), data.axis, ramps);
    this.#image.width = this.#image.height = side;
    this.#image.getContext("2d", { willReadFrequently: true }).putImageData(pixels, 0, 0);
    const inPixels = (length) => (length * side) / cells;
    const source = [
      this.corner.x * count - part.column,
      this.corner.y * count - part.row,
      shown,
      shown,
    ];
    context.imageSmoothingEnabled = false;
    context.drawImage(
      this.#image,
      ...source.map(inPixels),
      box.left,
      box.top,
      box.width,
      box.height,
    );
  }

  /** Call `draw(value, start, length)` for each visible run of samples that share a value. */
  #eachRun(values, axis, draw) {
    const start = axis === "x" ? this.box.left : this.box.top;
    const pixel = (place) => {
      const at = axis === "x" ? this.pixelX(place / this.count) : this.pixelY(place / this.count);
      return clamp(at, start, start + this.box.width);
    };
    for (let first = 0, end = 1; first < this.count; first = end++) {
      const value = values[this.order[first]];
      while (end < this.count && values[this.order[end]] === value) end++;
      if (pixel(end) > pixel(first)) draw(value, pixel(first), pixel(end) - pixel(first));
    }
  }

  #drawStrip(context, strip, top) {
    const middle = top + STRIP / 2;
    Object.assign(context, { fillStyle: this.frame.theme.muted, textAlign: "right" });
    context.fillText(fitText(context, strip.name, NAMES_WIDTH - 10), NAMES_WIDTH - 9, middle);
    context.textAlign = "center";
    this.#eachRun(strip.codes, "x", (level, left, width) => {
      context.fillStyle = strip.colors[level];
      context.fillRect(left, top, width > 4 ? width - 0.7 : width, STRIP - 2);
      // Named in place, so that a strip can be read without telling its colours apart.
      const name = width > 12 ? fitText(context, strip.levels[level], width - 4) : "…";
      context.fillStyle = isDark(strip.colors[level]) ? "#fff" : "#000";
      if (!/^.?…$/.test(name)) context.fillText(name, left + width / 2, middle - 0.5);
    });
  }

  // Marked at the side and outlined on the diagonal. Fading the rest would falsify its colours.
  #drawSelection(context) {
    const { left, top } = this.box;
    const { contrast } = this.frame.theme;
    Object.assign(context, { fillStyle: contrast, strokeStyle: contrast, lineWidth: 2 });
    this.#eachRun(this.selection.mask, "y", (selected, y, height) => {
      if (selected) context.fillRect(left - 6, y, 4, Math.max(height, 2));
    });
    context.save();
    context.rect(left - 1, top - 1, this.box.width + 2, this.box.height + 2);
    context.clip();
    const shift = this.pixelX(0) - this.pixelY(0);
    this.#eachRun(this.selection.mask, "y", (selected, y, height) => {
      if (selected) context.strokeRect(y + shift, y, height, height);
    });
    context.restore();
  }

  #drawNames(context) {
    const { theme } = this.frame;
    context.textAlign = "right";
    this.order.forEach((sample, row) => {
      const { y } = this.#centre({ row, column: 0 });
      if (y < this.box.top + 4 || y > this.box.top + this.box.height - 4) return;
      context.font = theme.font(10, this.selection.mask[sample] ? 700 : 400);
      context.fillStyle = this.selection.mask[sample] ? theme.ink : theme.muted;
      // Barcodes differ at their ends.
      const name = fitText(context, this.data.names[sample], NAMES_WIDTH - 10, 4);
      context.fillText(name, NAMES_WIDTH - 9, y);
    });
  }
}
