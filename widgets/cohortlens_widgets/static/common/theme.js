// The page's colours, for what is drawn on a canvas and so cannot inherit them.

/** Red, green and blue of "#rrggbb" or of a computed "rgb(…)". */
export function channels(color) {
  if (color.startsWith("#")) return [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  return color
    .match(/[\d.]+/g)
    .slice(0, 3)
    .map(Number);
}

export function mix(from, to, share) {
  const end = channels(to);
  const mixed = channels(from).map((start, at) => Math.round(start + share * (end[at] - start)));
  return `rgb(${mixed})`;
}

export function isDark(color) {
  const [red, green, blue] = channels(color);
  return 0.299 * red + 0.587 * green + 0.114 * blue < 128;
}

/** The colours in force on `root`, which must be on the page. */
export function readTheme(root) {
  const style = getComputedStyle(root);
  const { color: ink, backgroundColor: paper, fontFamily } = style;
  root.dataset.theme = isDark(paper) ? "dark" : "light";
  return {
    ink,
    paper,
    muted: mix(paper, ink, 0.65),
    faint: mix(paper, ink, 0.16),
    accent: style.getPropertyValue("--cl-accent").trim(),
    contrast: style.getPropertyValue("--cl-contrast").trim(),
    font: (size, weight = 400) => `${weight} ${size}px ${fontFamily}`,
  };
}
