// A small SVG chart with two axes, drawn again whenever its width changes.
import { div, fill, heading, svg } from "../common/dom.js";
import { figures, ticks } from "../common/numbers.js";

const CHART = { height: 190, left: 40, right: 10, top: 8, bottom: 32 };

const along = ({ max, root }, value) => (root ? Math.sqrt(value / max) : value / max);

function axisTicks(axis, count) {
  if (!axis.root) return ticks(0, axis.max, count).filter(Number.isInteger);
  const top = 10 ** Math.floor(Math.log10(axis.max));
  const round = [0.01, 0.1, 1].flatMap((power) => [1, 2, 5].map((digit) => digit * power * top));
  const kept = [0];
  for (const value of round.filter((value) => value <= axis.max)) {
    if (along(axis, value) - along(axis, kept.at(-1)) > 0.7 / count) kept.push(value);
  }
  return kept;
}

export class Chart {
  #picture;

  /**
   * `axes.x` and `axes.y` have a title and a maximum, and count whole things unless they are on a
   * square `root` scale. `marks(x, y)` draws through those scales.
   * @param {Frame} frame
   */
  constructor(frame, title, hint, axes, marks) {
    this.axes = axes;
    this.marks = marks;
    this.#picture = svg("svg", { height: CHART.height, role: "group", "aria-label": title });
    this.element = div("cl-chart", heading(title), div("cl-hint", hint), this.#picture);
    frame.onResize(this.element, () => this.draw());
  }

  draw() {
    const { axes } = this;
    const [right, bottom] = [this.element.clientWidth - CHART.right, CHART.height - CHART.bottom];
    if (right <= CHART.left) return;
    const x = (value) => CHART.left + (right - CHART.left) * along(axes.x, value);
    const y = (value) => bottom - (bottom - CHART.top) * along(axes.y, value);
    const text = (content, left, top, anchor, more) =>
      svg("text", { x: left, y: top, "text-anchor": anchor, ...more }, content);
    const level = (value) => [
      svg("line", { class: "cl-grid", x1: CHART.left, x2: right, y1: y(value), y2: y(value) }),
      text(figures(value), CHART.left - 5, y(value) + 3.5, "end"),
    ];
    fill(
      this.#picture,
      axisTicks(axes.y, 5).map(level),
      axisTicks(axes.x, right / 60).map((value) =>
        text(figures(value), x(value), bottom + 14, "middle"),
      ),
      text(axes.x.title, (CHART.left + right) / 2, CHART.height - 3, "middle"),
      text(axes.y.title, -bottom / 2, 10, "middle", { transform: "rotate(-90)" }),
      this.marks(x, y),
    );
  }
}
