// One gene's values: a row of dots for each group, with a stroke at its mean.
import { svg } from "../common/dom.js";
import { figures, fixed, ticks, whole } from "../common/numbers.js";

const STRIPS = { row: 22, foot: 32, right: 12, letter: 6.2 };
// Steps of the golden ratio spread the dots evenly over a row's height.
const SPREAD = 0.618;

/** Each of `rows` has a `name`, `size`, `color`, `values`, `mean`, and `strong` if it is compared. */
export function stripPlot(rows, width, title) {
  const label = ({ name, size }, letters = Infinity) =>
    `${name.length > letters ? `${name.slice(0, letters - 1)}…` : name} (${whole(size)})`;
  const longest = Math.max(...rows.map((row) => label(row).length));
  const left = Math.min(0.5 * width, STRIPS.letter * longest + 8);
  const all = rows.flatMap(({ values, mean }) => [values[0], values.at(-1), mean]);
  const pad = 0.03 * (Math.max(...all) - Math.min(...all)) || 1;
  const [low, high] = [Math.min(...all) - pad, Math.max(...all) + pad];
  const x = (value) => left + ((width - left - STRIPS.right) * (value - low)) / (high - low);
  const bottom = STRIPS.row * rows.length;
  const tick = (value) => [
    svg("line", { class: "cl-grid", x1: x(value), x2: x(value), y1: 0, y2: bottom }),
    svg("text", { x: x(value), y: bottom + 12, "text-anchor": "middle" }, figures(value)),
  ];
  const strip = (row, place) => {
    const y = STRIPS.row * (place + 0.5);
    const dot = (value, rank) =>
      svg("circle", { cx: x(value), cy: y + 12 * (((0.5 + rank * SPREAD) % 1) - 0.5), r: 2.4 });
    const name = label(row, Math.floor(left / STRIPS.letter) - 6);
    return svg(
      "g",
      { class: row.strong ? "cl-strong" : "", "data-group": row.name },
      svg("title", {}, `${row.name}: mean ${fixed(row.mean)}`),
      svg("text", { x: left - 6, y: y + 3.5, "text-anchor": "end" }, name),
      svg("g", { fill: row.color, "fill-opacity": 0.75 }, row.values.map(dot)),
      svg("line", { class: "cl-cut", x1: x(row.mean), x2: x(row.mean), y1: y - 8, y2: y + 8 }),
    );
  };
  const caption = { x: (left + width) / 2, y: bottom + 27, "text-anchor": "middle" };
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${bottom + STRIPS.foot}`, role: "img", "aria-label": title },
    ticks(low, high, (width - left) / 45).map(tick),
    rows.map(strip),
    svg("text", caption, "log₂ expression"),
  );
}
