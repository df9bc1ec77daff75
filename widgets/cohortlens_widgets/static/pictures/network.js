// The edges that carry the most mass, as arrows between genes.
import { figures, fixed, percent } from "../common/numbers.js";
import { mix } from "../common/theme.js";
import { lassoed, Surface, traceLasso, writeIfFree } from "./surface.js";

const NETWORK_MARGIN = 36;

/** A gene or an edge seldom carries more than a few hundredths, so small shares keep decimals. */
export function shareText(share) {
  if (Math.abs(share) >= 0.1 || share === 0) return percent(share);
  return Math.abs(share) < 0.00005 ? "<0.01%" : `${fixed(100 * share)}%`;
}

function distanceToSegment({ x, y }, from, to) {
  const [right, down] = [to.x - from.x, to.y - from.y];
  const along = ((x - from.x) * right + (y - from.y) * down) / (right ** 2 + down ** 2);
  const share = Math.min(1, Math.max(0, along));
  return Math.hypot(from.x + share * right - x, from.y + share * down - y);
}

export class NetworkPicture extends Surface {
  maxZoom = 12;

  /** @param {Chosen} selection */
  constructor(frame, selection) {
    super(frame, "cl-map", "Network of the edges that carry the most mass");
    this.selection = selection;
    selection.watch(() => this.redraw());
  }

  /**
   * A scene has some of the edges and genes, and x and y from 0 to 1 for each of those genes.
   * @param {Flow} comparison
   */
  show(comparison, scene) {
    this.comparison = comparison;
    this.scene = scene;
    this.zoom = 1;
    this.panTo(0, 0);
  }

  plotBox() {
    const [width, height] = [this.width, this.height].map((side) => side - 2 * NETWORK_MARGIN);
    return { left: NETWORK_MARGIN, top: NETWORK_MARGIN, width, height };
  }

  draw(context) {
    this.#place();
    const { mask, rows } = this.selection;
    const lit = this.links.filter(
      ({ from, to }) => !rows.length || mask[from.gene] || mask[to.gene],
    );
    const chosen = this.nodes.filter(({ gene }) => mask[gene]);
    const near = new Set([...chosen, ...lit.flatMap(({ from, to }) => [from, to])]);
    for (const link of this.links) this.#drawArrow(context, link, lit.includes(link) ? 0.55 : 0.12);
    for (const node of this.nodes) {
      context.globalAlpha = near.has(node) ? 1 : 0.25;
      this.#drawGene(context, node);
    }
    context.globalAlpha = 1;
    this.#drawNames(context, [...near]);
  }

  describe(point) {
    const { names, share, edges } = this.comparison;
    const { node, link } = this.#at(point);
    if (node) {
      const surplus = this.comparison.surplus[node.gene];
      return [
        names[node.gene],
        `carries ${shareText(share[node.gene])} of the distance`,
        `has ${figures(Math.abs(surplus), 3)} more mass in ${this.comparison.sides[surplus > 0 ? 0 : 1]}`,
      ];
    }
    if (!link) return undefined;
    const name = `${names[link.from.gene]} → ${names[link.to.gene]}`;
    return [name, `carries ${shareText(edges.share[link.edge])} of the distance`];
  }

  drawPointer(context, point, path) {
    if (path) return traceLasso(context, path, this.frame.theme);
    const { node, link } = this.#at(point);
    if (link) this.#drawArrow(context, link, 1);
    if (!node) return;
    Object.assign(context, { strokeStyle: this.frame.theme.ink, lineWidth: 1.5 });
    context.arc(node.x, node.y, node.radius + 4, 0, 2 * Math.PI);
    context.stroke();
  }

  click(point) {
    const { node, link } = this.#at(point);
    const chosen = node ? [node] : link ? [link.from, link.to] : [];
    this.selection.choose(chosen.map(({ gene }) => gene));
  }

  drag(path) {
    const [xs, ys] = ["x", "y"].map((axis) => this.nodes.map((node) => node[axis]));
    const inside = lassoed(path, xs, ys);
    this.selection.choose(inside.map((index) => this.nodes[index].gene));
  }

  #place() {
    const { share, carriers, edges } = this.comparison;
    const { scene } = this;
    const scale = Math.min(1, (30 / scene.edges.length) ** 0.3 * this.zoom ** 0.4);
    this.nodes = [...scene.genes].map((gene, index) => ({
      gene,
      x: this.pixelX(scene.x[index]),
      y: this.pixelY(scene.y[index]),
      radius: scale * (3 + 10 * Math.sqrt(Math.max(share[gene], 0) / (share[carriers[0]] || 1))),
    }));
    const nodeOf = new Map(this.nodes.map((node) => [node.gene, node]));
    this.links = [...scene.edges].map((edge) => ({
      edge,
      from: nodeOf.get(edges.source[edge]),
      to: nodeOf.get(edges.target[edge]),
      width: scale * (0.7 + (3.3 * edges.share[edge]) / edges.share[0]),
    }));
  }

  #at(point) {
    const gap = (node) => Math.hypot(node.x - point.x, node.y - point.y) - node.radius;
    const node = this.nodes.reduce(
      (best, other) => (gap(other) < gap(best) ? other : best),
      this.nodes[0],
    );
    if (node && gap(node) < 4) return { node };
    return { link: this.links.find(({ from, to }) => distanceToSegment(point, from, to) < 4) };
  }

  #drawArrow(context, { from, to, width }, strength) {
    const { paper, ink } = this.frame.theme;
    const color = mix(paper, ink, strength);
    const tip = Math.hypot(to.x - from.x, to.y - from.y) - to.radius - 1;
    const head = Math.min(4 + 1.4 * width, Math.max(tip - from.radius, 0));
    context.save();
    context.translate(from.x, from.y);
    context.rotate(Math.atan2(to.y - from.y, to.x - from.x));
    context.fillStyle = color;
    context.fillRect(0, -width / 2, tip - 0.8 * head, width);
    context.fill(new Path2D(`M${tip} 0l${-head} ${-head / 2}v${head}z`));
    context.restore();
  }

  // Shape as well as colour says which way the mass goes.
  #drawGene(context, { gene, x, y, radius }) {
    const { accent, contrast, paper, ink } = this.frame.theme;
    const gives = this.comparison.surplus[gene] > 0;
    context.beginPath();
    if (gives) context.roundRect(x - 0.9 * radius, y - 0.9 * radius, 1.8 * radius, 1.8 * radius, 1);
    else context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fillStyle = gives ? contrast : accent;
    context.fill();
    context.strokeStyle = this.selection.mask[gene] ? ink : paper;
    context.lineWidth = this.selection.mask[gene] ? 2 : 1;
    context.stroke();
  }

  #drawNames(context, nodes) {
    const { ink, paper, font } = this.frame.theme;
    const { mask } = this.selection;
    Object.assign(context, { font: font(10.5), fillStyle: ink, strokeStyle: paper, lineWidth: 3 });
    const taken = this.nodes.map(({ x, y, radius }) => ({ x, y, half: radius, tall: radius + 4 }));
    nodes.sort((a, b) => mask[b.gene] - mask[a.gene] || b.radius - a.radius);
    for (const node of nodes.slice(0, 32 * this.zoom ** 2)) {
      const { gene, x, y, radius } = node;
      const name = this.comparison.names[gene].slice(0, 20);
      // The side away from the gene's edges comes first.
      const own = this.links.filter(({ from, to }) => from === node || to === node);
      const pull = own.reduce((sum, { from, to }) => sum + from.y + to.y - 2 * y, 0);
      const sides = pull < -1 ? [1, -1] : [-1, 1];
      sides.some((side) => writeIfFree(context, name, x, y + side * (radius + 7), taken));
    }
  }
}
