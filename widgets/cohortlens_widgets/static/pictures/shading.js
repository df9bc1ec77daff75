// From distances to the heat map's pixels.
import { range } from "../common/numbers.js";
import { channels, mix } from "../common/theme.js";

const SHADES = 256;

/** CSS colours from near to far, for the pairs under the cut and for the others. */
export function shadeRamps(theme, fullRamp, thresholded) {
  if (!thresholded) return { under: fullRamp, over: fullRamp };
  const ramp = (color) => range(SHADES).map((shade) => color(shade / (SHADES - 1)));
  return {
    under: ramp((far) => mix(theme.accent, theme.paper, 0.5 * Math.sqrt(far))),
    over: ramp((far) => mix(theme.paper, theme.ink, 0.15 - 0.12 * far)),
  };
}

/** Add one row's distances, and how many are under the cut, to the pixels that they fall in. */
function poolRow(square, start, edges, cut, sums, unders) {
  for (let pixel = 0; pixel < sums.length; pixel++) {
    let sum = 0;
    let under = 0;
    for (let cell = start + edges[pixel], end = start + edges[pixel + 1]; cell < end; cell++) {
      sum += square[cell];
      under += Number(square[cell] < cut);
    }
    sums[pixel] += sum;
    unders[pixel] += under;
  }
}

/**
 * An image of `side` pixels for the part of `square` that starts at a `row` and `column` and is
 * `cells` wide. Where pairs outnumber pixels they are averaged, never skipped, so that a lone
 * outlier stays visible.
 */
export function shadeSquare(square, { row, column, cells, side }, cut, axis, ramps) {
  const count = Math.sqrt(square.length);
  const [under, over] = [ramps.under, ramps.over].map((ramp) =>
    Uint8Array.from(ramp.flatMap(channels)),
  );
  const edges = Uint32Array.from(range(side + 1), (pixel) => (pixel * cells) / side);
  const [sums, unders] = [new Float64Array(side), new Uint32Array(side)];
  const image = new ImageData(side, side);
  const { data } = image;
  const { low } = axis;
  const scale = (SHADES - 1) / (axis.high - low);
  for (let y = 0, at = 0; y < side; y++) {
    sums.fill(0);
    unders.fill(0);
    for (let line = edges[y]; line < edges[y + 1]; line++) {
      poolRow(square, (row + line) * count + column, edges, cut, sums, unders);
    }
    for (let x = 0; x < side; x++, at += 4) {
      const weight = 1 / ((edges[y + 1] - edges[y]) * (edges[x + 1] - edges[x]));
      const shade = 3 * Math.max(((sums[x] * weight - low) * scale) | 0, 0);
      const share = (256 * unders[x] * weight) | 0;
      data[at] = (share * under[shade] + (256 - share) * over[shade]) >> 8;
      data[at + 1] = (share * under[shade + 1] + (256 - share) * over[shade + 1]) >> 8;
      data[at + 2] = (share * under[shade + 2] + (256 - share) * over[shade + 2]) >> 8;
      data[at + 3] = 255;
    }
  }
  return image;
}
