// Numbers: how they arrive from Python, and how they are written.

const ARRAY_TYPES = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** The inverse of `packing.pack`: the same structure, with typed arrays for NumPy's. */
export function unpack(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(unpack);
  if (ArrayBuffer.isView(value.bytes)) {
    // Copied, since a view into a message need not be aligned.
    const { buffer, byteOffset, byteLength } = value.bytes;
    return new ARRAY_TYPES[value.dtype](buffer.slice(byteOffset, byteOffset + byteLength));
  }
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, unpack(part)]));
}

/** The side of the square in which `packing.on_grid` puts points. */
export const GRID = 65535;

export const range = (length) => Array.from({ length }, (_, index) => index);

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

const GROUPED = new Intl.NumberFormat("en-US");

export const whole = (number) => GROUPED.format(number);

export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

export const figures = (number, digits = 4) => String(Number(number.toPrecision(digits)));

/** A number with a true minus sign, or a dash for none. */
export const fixed = (value, digits = 2) =>
  Number.isNaN(value ?? NaN)
    ? "–"
    : value
        .toFixed(digits)
        .replace(/^-(?=.*[1-9])/, "−")
        .replace("-", "");

export const signed = (value) => (value >= 0.005 ? "+" : "") + fixed(value);

/** As Python's `wording.percent`: to the nearest, except that 0% means none and 100% means all. */
export function percent(share) {
  const rounded = Math.floor(100 * share + 0.5);
  if (share > 0 && rounded === 0) return "<1%";
  if (share < 1 && rounded === 100) return ">99%";
  return `${rounded}%`;
}

/** About `count` round values between `low` and `high`. */
export function ticks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  return range(Math.floor(high / step) - first + 1).map((index) => (first + index) * step);
}
