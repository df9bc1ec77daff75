// Distances within and between groups, with the cut drawn on them.
import { div, fill, html, muted, svg } from "../common/dom.js";
import { clamp, figures, percent, range, ticks, whole } from "../common/numbers.js";
import { shadeRamps } from "./shading.js";

const HEIGHT = 164;
const BASELINE = HEIGHT - 30;
// Half a slider's thumb, so that the thumb stands under the cut.
const INSET = 8;
const PAIR_KINDS = ["within", "between", "other"];

/** For each pair, its place in PAIR_KINDS. A pair with an unlabelled sample is "other". */
function pairKinds(count, groups) {
  const kinds = new Uint8Array((count * (count - 1)) / 2).fill(2);
  if (!groups) return kinds;
  const { codes } = groups;
  const unlabelled = groups.levels.indexOf("unlabelled");
  for (let a = 0, pair = 0; a < count; a++) {
    for (let b = a + 1; b < count; b++, pair++) {
      if (codes[a] !== unlabelled && codes[b] !== unlabelled) {
        kinds[pair] = codes[a] === codes[b] ? 0 : 1;
      }
    }
  }
  return kinds;
}

function countUnder(distances, kinds, cut) {
  const under = new Uint32Array(PAIR_KINDS.length);
  for (let pair = 0; pair < distances.length; pair++)
    under[kinds[pair]] += Number(distances[pair] < cut);
  return under;
}

export class Histogram {
  #chart = svg("svg", { height: HEIGHT, role: "img", "aria-label": "Histogram of the distances" });

  /**
   * @param {Frame} frame
   * @param {ThresholdData} data
   */
  constructor(frame, data) {
    this.frame = frame;
    this.data = data;
    this.element = div("cl-histogram", this.#chart);
    this.key = div("");
    frame.onResize(this.element, () => this.#draw());
    frame.onTheme(() => this.#draw());
  }

  split(groups) {
    const { distances, names, axis } = this.data;
    const bins = clamp(Math.round(Math.sqrt(distances.length)), 12, 60);
    const scale = bins / (axis.high - axis.low);
    this.kinds = pairKinds(names.length, groups);
    const titles = ["Within a group", "Between groups", groups ? "Unlabelled" : "All pairs"];
    this.series = PAIR_KINDS.map((kind, index) => {
      return { kind, title: titles[index], counts: new Uint32Array(bins), total: 0 };
    });
    distances.forEach((distance, pair) => {
      const series = this.series[this.kinds[pair]];
      series.counts[clamp(Math.floor((distance - axis.low) * scale), 0, bins - 1)] += 1;
      series.total += 1;
    });
  }

  /** Draw the cut, and return how many pairs lie under it. */
  cut(threshold, thresholded) {
    this.threshold = threshold;
    this.thresholded = thresholded;
    const under = countUnder(this.data.distances, this.kinds, Math.fround(threshold));
    const entry = ({ kind, title, total }, index) =>
      total > 0 &&
      div(
        "cl-key",
        html("i", { class: `cl-swatch cl-${kind}` }),
        html("span", { class: "cl-grow" }, title),
        html("b", { "data-stat": kind }, percent(under[index] / total)),
        muted(`of ${whole(total)} under the cut`),
      );
    fill(this.key, this.series.map(entry));
    this.#draw();
    return under[0] + under[1] + under[2];
  }

  #draw() {
    const width = this.element.clientWidth - 2 * INSET;
    if (width <= 0) return;
    const { low, high } = this.data.axis;
    const x = (distance) => INSET + width * clamp((distance - low) / (high - low), 0, 1);
    const cut = x(this.threshold);
    const tick = (value) => {
      const anchor = x(value) < 20 ? "start" : x(value) > width - 4 ? "end" : "middle";
      return svg("text", { x: x(value), y: HEIGHT - 5, "text-anchor": anchor }, figures(value, 6));
    };
    fill(
      this.#chart,
      svg("rect", { class: "cl-under", x: INSET, width: cut - INSET, height: BASELINE }),
      this.#outlines(width),
      this.#colorBar(width, cut),
      ticks(low, high, width / 60).map(tick),
      svg("line", { class: "cl-cut", x1: cut, x2: cut, y1: 0, y2: BASELINE + 14 }),
    );
  }

  // Each kind is scaled to its own total, or a small group would vanish beside the rest.
  #outlines(width) {
    const present = this.series.filter(({ total }) => total > 0);
    const tallest = Math.max(...present.map(({ counts, total }) => Math.max(...counts) / total));
    const backToFront = present.sort(
      (a, b) => Number(b.kind === "other") - Number(a.kind === "other"),
    );
    return backToFront.map(({ kind, counts, total }) => {
      const steps = [...counts].map((count, bin) => {
        const y = BASELINE - ((BASELINE - 6) * count) / total / tallest;
        return `V${y}H${INSET + (width * (bin + 1)) / counts.length}`;
      });
      return svg("path", {
        class: `cl-${kind}`,
        d: `M${INSET} ${BASELINE}${steps.join("")}V${BASELINE}`,
      });
    });
  }

  /** The heat map's colours along the axis, which makes this chart its legend. */
  #colorBar(width, cut) {
    const ramps = shadeRamps(this.frame.theme, this.data.ramp, this.thresholded);
    const slice = (ramp, left, right, step) => {
      const place = { x: left, y: BASELINE + 3, width: right - left, height: 9 };
      return right > left && svg("rect", { ...place, fill: ramp[8 * step + 4] });
    };
    const slices = range(32).map((step) => {
      const [left, right] = [step, step + 1].map((edge) => INSET + (width * edge) / 32);
      return [
        slice(ramps.under, left, Math.min(right, cut), step),
        slice(ramps.over, Math.max(left, cut), right, step),
      ];
    });
    return svg("g", { "shape-rendering": "crispEdges" }, slices);
  }
}
