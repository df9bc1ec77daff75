// Symbols stamped straight into pixels. The canvas's own paths and images cost microseconds
// each, which is too slow for tens of thousands of points on a machine with no graphics card.

const stampCache = new Map();

/** The pixels that a shape of this radius covers, as offsets from its centre and opacities. */
export function stampOf(shape, radius) {
  const key = `${radius} ${shape.path}`;
  if (stampCache.has(key)) return stampCache.get(key);
  const reach = Math.ceil(1.5 * radius) + 1;
  const side = 2 * reach + 1;
  const context = new OffscreenCanvas(side, side).getContext("2d", { willReadFrequently: true });
  context.setTransform(radius, 0, 0, radius, side / 2, side / 2);
  context.lineWidth = 0.45;
  if (shape.filled) context.fill(new Path2D(shape.path));
  else context.stroke(new Path2D(shape.path));
  const { data } = context.getImageData(0, 0, side, side);
  const covered = [];
  for (let pixel = 0; pixel < side * side; pixel++) {
    const opacity = data[4 * pixel + 3];
    if (opacity) covered.push((pixel % side) - reach, Math.floor(pixel / side) - reach, opacity);
  }
  stampCache.set(key, { reach, covered: Int16Array.from(covered) });
  return stampCache.get(key);
}

/** Blend a stamp into an opaque image. One that would cross the edge is left out. */
export function pressStamp(image, { reach, covered }, x, y, color, opacity) {
  const { data, width, height } = image;
  if (x < reach || y < reach || x >= width - reach || y >= height - reach) return;
  const [red, green, blue] = color;
  const strength = Math.round(256 * opacity);
  for (let at = 0; at < covered.length; at += 3) {
    const pixel = 4 * ((y + covered[at + 1]) * width + x + covered[at]);
    const weight = covered[at + 2] * strength;
    data[pixel] += ((red - data[pixel]) * weight + 32768) >> 16;
    data[pixel + 1] += ((green - data[pixel + 1]) * weight + 32768) >> 16;
    data[pixel + 2] += ((blue - data[pixel + 2]) * weight + 32768) >> 16;
  }
}
