/** The plot: a set's dots, the strokes above them, and zooming. It never changes a label itself. */

import { element, penOf, sizedPen } from "./dom.js";
import { Dots } from "./dots.js";
import { LOOK } from "./look.js";
import { paintStroke } from "./strokes.js";
import { View } from "./view.js";

/** @typedef {import("./types.js").Colouring} Colouring */
/** @typedef {import("./view.js").Place} Place */
/** @typedef {{path: Place[], colour: string, brush: number, spared: number[]}} LiveStroke */

const WHEEL_NOTCH = { pixels: 100, lines: 3 };

/** Sends "resized" and "moved". */
export class Plot extends EventTarget {
  #picture = element("canvas");
  #overlay = element("canvas");
  element = element("div", "plot", this.#picture, this.#overlay);
  /** @type {Colouring} */
  colouring = { labels: new Uint8Array(), looks: [] };
  /** @type {LiveStroke | null} In pixels. */
  stroke = null;
  /** @type {import("./types.js").Stroke[]} Strokes that are not yet saved. */
  #waiting = [];
  /** @type {Dots | null} */
  #dots = null;
  /** @type {{key: string, image: HTMLCanvasElement} | null} */
  #patches = null;
  #faded = false;
  #stale = true;
  #frame = 0;
  #sizes = new ResizeObserver(() => this.measure());

  /**
   * @param {import("./types.js").Scatter} scatter
   * @param {boolean} zoomable
   */
  constructor(scatter, zoomable) {
    super();
    this.scatter = scatter;
    this.zoomable = zoomable;
    this.view = new View().with({ plotSize: scatter.appearance.plot_size });
    this.#sizes.observe(this.element);
    this.element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  /** Take up the size that the page has given it. */
  measure() {
    const { width, height } = this.element.getBoundingClientRect();
    const sharp = this.#picture.width === Math.round(width * devicePixelRatio);
    const same = sharp && width === this.view.width && height === this.view.height;
    if (same || !width || !height) return;
    sizedPen(this.#picture, width, height);
    sizedPen(this.#overlay, width, height);
    this.view = this.view.with({ width, height });
    this.#dots = null;
    this.#paint();
    this.dispatchEvent(new Event("resized"));
  }

  close() {
    this.#sizes.disconnect();
    cancelAnimationFrame(this.#frame);
  }

  /**
   * @param {Colouring} colouring
   * @param {import("./types.js").Stroke[]} waiting
   * @param {boolean} faded
   */
  show(colouring, waiting, faded) {
    if (colouring !== this.colouring || faded !== this.#faded) this.#stale = true;
    this.colouring = colouring;
    this.#waiting = waiting;
    this.#faded = faded;
    this.repaint();
  }

  /** A burst of changes costs one picture. */
  repaint() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#paint();
    });
  }

  /** @param {View} view */
  moveTo(view) {
    const same = JSON.stringify(view) === JSON.stringify(this.view);
    if (same || !this.zoomable || this.stroke) return;
    this.view = view;
    this.#dots = null;
    this.repaint();
    this.dispatchEvent(new Event("moved"));
  }

  /**
   * The label of the dot nearest to a pixel, or 0 if none is within reach.
   * @param {Place} pixel
   */
  labelAt(pixel) {
    const place = this.view.toPlace(pixel);
    const { x, y } = this.scatter;
    let nearest = { label: 0, square: (LOOK.choosingReach / this.view.scale) ** 2 };
    for (let dot = 0; dot < x.length; dot++) {
      const square = (x[dot] - place.x) ** 2 + (y[dot] - place.y) ** 2;
      if (square <= nearest.square) nearest = { label: this.colouring.labels[dot], square };
    }
    return nearest.label;
  }

  /**
   * Whether a stroke may mean more than a new cluster, so that the server is worth asking. The box
   * round it must hold a dot of a cluster, or for a loop most of one.
   * @param {LiveStroke} stroke
   */
  isInDoubt({ path, brush }) {
    const places = path.map((pixel) => this.view.toPlace(pixel));
    const reach = brush / this.view.scale;
    const [xs, ys] = [places.map(({ x }) => x), places.map(({ y }) => y)];
    const [left, right] = [Math.min(...xs) - reach, Math.max(...xs) + reach];
    const [low, high] = [Math.min(...ys) - reach, Math.max(...ys) + reach];
    const { x, y } = this.scatter;
    const { labels, looks } = this.colouring;
    const sizes = new Uint32Array(looks.length + 1);
    const inBox = new Uint32Array(looks.length + 1);
    for (let dot = 0; dot < labels.length; dot++) {
      sizes[labels[dot]]++;
      if (left <= x[dot] && x[dot] <= right && low <= y[dot] && y[dot] <= high)
        inBox[labels[dot]]++;
    }
    const share = brush ? 0 : LOOK.insideShare;
    return inBox.some((count, label) => label && count && count >= share * sizes[label]);
  }

  #paint() {
    if (!this.#dots || this.#stale) {
      this.#dots ??= new Dots(this.scatter, this.view, penOf(this.#picture));
      this.#dots.paint(this.colouring, this.#faded);
      this.#patches = null;
      this.#stale = false;
    }
    const { view, stroke } = this;
    const pen = penOf(this.#overlay);
    const ratio = this.#overlay.width / view.width;
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    pen.clearRect(0, 0, view.width + 1, view.height + 1);
    if (stroke) {
      const patches = this.#patchesOf(this.#dots, stroke.spared);
      const spare = patches && (() => pen.drawImage(patches, 0, 0, view.width, view.height));
      paintStroke(pen, stroke.path, { ...stroke, spare });
    }
    for (const { x, y, radius } of this.#waiting) {
      const path = x.map((_, index) => view.toPixel({ x: x[index], y: y[index] }));
      const brush = (radius ?? 0) * view.scale;
      paintStroke(pen, path, { colour: LOOK.colours.muted, brush, waiting: true });
    }
  }

  /**
   * @param {Dots} dots
   * @param {number[]} labels
   */
  #patchesOf(dots, labels) {
    if (!labels.length) return null;
    if (this.#patches?.key !== labels.join()) {
      this.#patches = { key: labels.join(), image: dots.patches(this.colouring.labels, labels) };
    }
    return this.#patches.image;
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault(); // with Ctrl, or as a pinch, it would magnify the whole page
    const notches = event.deltaY / (event.deltaMode ? WHEEL_NOTCH.lines : WHEEL_NOTCH.pixels);
    const about = { x: event.offsetX, y: event.offsetY };
    this.moveTo(this.view.zoomed(LOOK.zoomStep ** (-notches / 2), about));
  }
}
