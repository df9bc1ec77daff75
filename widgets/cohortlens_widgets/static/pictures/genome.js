// Lesions drawn beside the chromosomes: losses to the left, gains to the right.
import { div, html, svg } from "../common/dom.js";
import { percent } from "../common/numbers.js";

const SLOT = 34;
const CHROMOSOME_WIDTH = 6;
const TALLEST = 74;
const PER_ROW = 12;

/** The left and top of each chromosome's place, and the height of the whole. */
function placeChromosomes(chromosomes) {
  const rowTop = (index) => (index < PER_ROW ? 12 : TALLEST + 30);
  const places = chromosomes.map((_, index) => [SLOT * ((index % PER_ROW) + 0.5), rowTop(index)]);
  const lowest = Math.max(...chromosomes.slice(PER_ROW).map(({ length }) => length));
  return { places, height: rowTop(PER_ROW) + TALLEST * lowest + 4 };
}

function drawChromosome({ name, length, centromere, dark }, [x, top]) {
  const piece = (from, to, attributes) =>
    svg("rect", {
      x: x - CHROMOSOME_WIDTH / 2,
      y: top + TALLEST * from,
      width: CHROMOSOME_WIDTH,
      height: TALLEST * (to - from),
      ...attributes,
    });
  return [
    svg("text", { x, y: top - 3, "text-anchor": "middle" }, name),
    piece(0, centromere, { class: "cl-arm", rx: 3 }),
    piece(centromere, length, { class: "cl-arm", rx: 3 }),
    dark.map(([from, to]) => piece(from, to, { class: "cl-band" })),
  ];
}

function drawStretch({ kind, from, to }, [x, top], share) {
  const [y, height] = [top + TALLEST * from, Math.max(TALLEST * (to - from), 1.5)];
  if (kind === "fusion") {
    const radius = 2 + 3 * share;
    const d = `M${x} ${y + height / 2 - radius}l${radius} ${radius}l${-radius} ${radius}l${-radius} ${-radius}z`;
    return svg("path", { class: "cl-fusion", d });
  }
  const width = 1 + 11 * share;
  const left =
    kind === "loss" ? x - CHROMOSOME_WIDTH / 2 - 1 - width : x + CHROMOSOME_WIDTH / 2 + 1;
  return svg("rect", { class: `cl-${kind}`, x: left, y, width, height });
}

/**
 * `shares` are pairs of a lesion and its share of the cases, which sets the width of its bars.
 * @param {Frame} frame
 * @param {LesionData} lesions
 */
export function genomePicture(frame, lesions, shares, choose) {
  const { chromosomes } = lesions;
  const { places, height } = placeChromosomes(chromosomes);
  const drawLesion = ([lesion, share]) =>
    svg(
      "g",
      {
        class: "cl-lesion",
        onclick: () => choose(lesion),
        ...frame.explains([lesions.names[lesion], `in ${percent(share)} of these cases`]),
      },
      lesions.stretches[lesion]?.map((part) => drawStretch(part, places[part.chromosome], share)),
    );
  const picture = svg(
    "svg",
    {
      viewBox: `0 0 ${SLOT * PER_ROW} ${height}`,
      role: "img",
      "aria-label": "Ideogram of the lesions",
    },
    chromosomes.map((chromosome, index) => drawChromosome(chromosome, places[index])),
    shares.map(drawLesion),
  );
  const entry = (kind, text) => [html("i", { class: `cl-swatch cl-${kind}` }), text];
  const key = [
    entry("loss", "loss, left"),
    entry("gain", "gain, right"),
    entry("fusion", "fusion"),
  ];
  return div("cl-genome", picture, div("cl-key cl-hint", key));
}
