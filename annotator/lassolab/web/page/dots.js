/** The picture of a set's dots, at the screen's own resolution. */

import { element, penOf } from "./dom.js";
import { LOOK, marker, paintMarker, UNASSIGNED } from "./look.js";

/** @typedef {import("./types.js").Scatter} Scatter */
/** @typedef {import("./types.js").Colouring} Colouring */
/** @typedef {import("./view.js").View} View */

const MAX_PATCHES = 20_000;

/**
 * A dot's diameter in logical pixels.
 * @param {Scatter} scatter
 * @param {View} view
 */
export function dotSize({ x, appearance }, { side, zoom }) {
  const thinning = Math.min(1, zoom * Math.sqrt(LOOK.roomyPoints / x.length));
  const byDefault = side * LOOK.dotShare * thinning * appearance.dot_scale;
  return appearance.dot_size ?? Math.max(LOOK.smallestDot, byDefault);
}

/**
 * The dots of one view, placed once and then coloured for any labels.
 *
 * A few thousand are drawn as smooth markers. In a crowd, each pixel knows which dot is on top,
 * so recolouring is one lookup, and one large marker on each cluster keeps its shape as a cue.
 */
export class Dots {
  /** @type {{looks: Int32Array, faded: boolean} | null} */
  #painted = null;

  /**
   * @param {Scatter} scatter
   * @param {View} view
   * @param {CanvasRenderingContext2D} pen
   */
  constructor(scatter, view, pen) {
    const { width, height } = pen.canvas;
    const ratio = width / view.width;
    const origin = view.toPixel({ x: 0, y: 0 });
    const scale = view.scale;
    this.pen = pen;
    this.appearance = scatter.appearance;
    this.radius = (dotSize(scatter, view) / 2) * ratio;
    this.badgeRadius = view.side * LOOK.badgeShare * scatter.appearance.dot_scale * ratio;
    const shown = new Int32Array(scatter.x.length);
    this.x = new Float32Array(shown.length);
    this.y = new Float32Array(shown.length);
    const margin = 2 * this.radius;
    let count = 0;
    for (let dot = 0; dot < shown.length; dot++) {
      const x = (origin.x + scatter.x[dot] * scale) * ratio;
      const y = (origin.y - scatter.y[dot] * scale) * ratio;
      this.x[dot] = x;
      this.y[dot] = y;
      if (x > -margin && x < width + margin && y > -margin && y < height + margin) {
        shown[count++] = dot;
      }
    }
    this.shown = shown.subarray(0, count);
    this.crowd = count > LOOK.maxMarkers ? this.#ownerMap() : null;
  }

  /**
   * @param {Colouring} colouring
   * @param {boolean} faded Whether to pale the clusters, so that unassigned dots stand out.
   */
  paint({ labels, looks }, faded) {
    const { pen, crowd } = this;
    const lookOf = [UNASSIGNED, ...looks];
    const strength = (/** @type {number} */ label) => (faded && label ? LOOK.fadedOpacity : 1);
    if (crowd) {
      const inks = Uint32Array.from(lookOf, rgb);
      const strengths = Float32Array.from(lookOf, (_, label) => strength(label));
      const { owners, alphas, image } = crowd;
      const pixels = new Uint32Array(image.data.buffer);
      for (let pixel = 0; pixel < pixels.length; pixel++) {
        if (owners[pixel] >= 0) {
          const label = labels[owners[pixel]];
          pixels[pixel] = inks[label] | ((alphas[pixel] * strengths[label]) << 24);
        }
      }
      pen.putImageData(image, 0, 0);
      for (const dot of this.#middles(labels)) {
        const place = { x: this.x[dot], y: this.y[dot], radius: this.badgeRadius, halo: true };
        pen.globalAlpha = strength(labels[dot]);
        paintMarker(pen, lookOf[labels[dot]], place);
      }
      return;
    }
    const ofDots = new Int32Array(labels.length);
    for (const dot of this.shown) ofDots[dot] = lookOf[labels[dot]];
    const { left, top, right, bottom } = this.#changedBox(ofDots, faded);
    const reach = 2 * this.radius + 1;
    pen.save();
    pen.beginPath();
    pen.rect(left, top, right - left, bottom - top);
    pen.clip();
    pen.clearRect(left, top, right - left, bottom - top);
    for (const dot of this.shown) {
      const [x, y] = [this.x[dot], this.y[dot]];
      if (x > left - reach && x < right + reach && y > top - reach && y < bottom + reach) {
        pen.globalAlpha = this.appearance.opacity * strength(labels[dot]);
        paintMarker(pen, ofDots[dot], { x, y, radius: this.radius });
      }
    }
    pen.restore();
  }

  /**
   * The whole pixels round the markers that look different from last time.
   * @param {Int32Array} looks Of every dot.
   * @param {boolean} faded
   */
  #changedBox(looks, faded) {
    const before = this.#painted;
    this.#painted = { looks, faded };
    const { width, height } = this.pen.canvas;
    if (before?.faded !== faded) return { left: 0, top: 0, right: width, bottom: height };
    const changed = [...this.shown.filter((dot) => looks[dot] !== before.looks[dot])];
    if (!changed.length) return { left: 0, top: 0, right: 0, bottom: 0 };
    const [xs, ys] = [this.x, this.y].map((axis) => changed.map((dot) => axis[dot]));
    const reach = 2 * this.radius + 1;
    return {
      left: Math.floor(Math.min(...xs) - reach),
      top: Math.floor(Math.min(...ys) - reach),
      right: Math.ceil(Math.max(...xs) + reach),
      bottom: Math.ceil(Math.max(...ys) + reach),
    };
  }

  /**
   * A picture with a patch round each dot that has one of these labels.
   * @param {Colouring["labels"]} labels
   * @param {number[]} wanted
   */
  patches(labels, wanted) {
    const { width, height } = this.pen.canvas;
    const canvas = Object.assign(element("canvas"), { width, height });
    const pen = penOf(canvas);
    const dots = this.shown.filter((dot) => wanted.includes(labels[dot]));
    const radius = 2 * this.radius;
    for (const dot of dots.subarray(-MAX_PATCHES)) {
      if (this.crowd) {
        pen.fillRect(this.x[dot] - radius, this.y[dot] - radius, 2 * radius, 2 * radius);
      } else {
        pen.beginPath();
        pen.arc(this.x[dot], this.y[dot], radius, 0, 2 * Math.PI);
        pen.fill();
      }
    }
    return canvas;
  }

  #ownerMap() {
    const { width, height } = this.pen.canvas;
    const owners = new Int32Array(width * height).fill(-1);
    const depths = new Uint16Array(width * height);
    const radius = Math.max(this.radius, LOOK.leastRadius);
    const reach = Math.ceil(radius);
    // Each dot is centred on the nearest corner of a pixel.
    const halfWidths = Array.from({ length: 2 * reach }, (_, row) =>
      Math.round(Math.sqrt(Math.max(0, radius ** 2 - (row - reach + 0.5) ** 2))),
    );
    for (const dot of this.shown) {
      const column = Math.round(this.x[dot]);
      const top = Math.round(this.y[dot]) - reach;
      for (let row = Math.max(0, top); row < Math.min(height, top + 2 * reach); row++) {
        const half = halfWidths[row - top];
        const end = row * width + Math.min(width, column + half);
        for (let pixel = row * width + Math.max(0, column - half); pixel < end; pixel++) {
          owners[pixel] = dot;
          depths[pixel]++;
        }
      }
    }
    return {
      owners,
      image: new ImageData(width, height),
      alphas: alphasOf(depths, this.appearance),
    };
  }

  /**
   * The dot that is nearest to the mean of each cluster.
   * @param {Colouring["labels"]} labels
   */
  #middles(labels) {
    /** @type {Map<number, number[]>} */
    const clusters = new Map();
    for (const dot of this.shown.subarray(-LOOK.badgeSample)) {
      if (labels[dot] && !clusters.has(labels[dot])) clusters.set(labels[dot], []);
      clusters.get(labels[dot])?.push(dot);
    }
    return [...clusters.values()].map((dots) => {
      const [x, y] = [this.x, this.y].map(
        (axis) => dots.reduce((sum, dot) => sum + axis[dot], 0) / dots.length,
      );
      const fromMean = (/** @type {number} */ dot) => Math.hypot(this.x[dot] - x, this.y[dot] - y);
      return dots.reduce((best, dot) => (fromMean(dot) < fromMean(best) ? dot : best));
    });
  }
}

/**
 * How much ink each pile of dots has, from 0 to 255. Unless the size or opacity of dots is set,
 * piles are darker, so that density stays visible. That scale ignores the deepest hundredth.
 * @param {Uint16Array} depths
 * @param {Scatter["appearance"]} appearance
 */
function alphasOf(depths, { dot_size, opacity }) {
  const counts = new Uint32Array(2 ** 16);
  for (let pixel = 0; pixel < depths.length; pixel++) counts[depths[pixel]]++;
  let deepest = 1;
  for (let left = 0.99 * (depths.length - counts[0]); left > counts[deepest]; deepest++) {
    left -= counts[deepest];
  }
  const inkOf = (/** @type {number} */ depth) =>
    dot_size === null && opacity === 1
      ? LOOK.loneDotInk +
        (1 - LOOK.loneDotInk) * Math.min(1, (depth - 1) / Math.max(1, deepest - 1)) ** 0.7
      : 1 - (1 - opacity) ** depth;
  const byDepth = counts.map((count, depth) => count && depth && Math.round(255 * inkOf(depth)));
  const alphas = new Uint8Array(depths.length);
  for (let pixel = 0; pixel < depths.length; pixel++) alphas[pixel] = byDepth[depths[pixel]];
  return alphas;
}

/**
 * A look's colour as a clear pixel of `ImageData`, in which red is the lowest byte.
 * @param {number} look
 */
function rgb(look) {
  const { colour } = marker(look);
  const [red, green, blue] = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
  return red | (green << 8) | (blue << 16);
}
