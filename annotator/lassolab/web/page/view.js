/** Where a set's points fall on the canvas, as `annotator/view.py` has it. */

import { LOOK } from "./look.js";

/** @typedef {{x: number, y: number}} Place */

/** A value. Places in the set are measured from its middle, in lengths of its longer side, y up. */
export class View {
  width = 1;
  height = 1;
  /** @type {number | null} */
  plotSize = null;
  zoom = 1;
  /** What is at the centre. */
  focus = { x: 0, y: 0 };

  /** @param {Partial<View>} changes */
  with(changes) {
    return Object.assign(new View(), this, changes);
  }

  get side() {
    const room = Math.max(1, Math.min(this.width, this.height));
    return Math.min(room, this.plotSize ?? room);
  }

  get scale() {
    return this.side * LOOK.filled * this.zoom;
  }

  get brushPixels() {
    return this.side * LOOK.brushShare;
  }

  /** @param {Place} place */
  toPixel({ x, y }) {
    const { scale, focus, width, height } = this;
    return { x: (x - focus.x) * scale + width / 2, y: (focus.y - y) * scale + height / 2 };
  }

  /** @param {Place} pixel */
  toPlace({ x, y }) {
    const { scale, focus, width, height } = this;
    return { x: (x - width / 2) / scale + focus.x, y: (height / 2 - y) / scale + focus.y };
  }

  /**
   * Magnify, keeping one pixel in place: by default the centre.
   * @param {number} factor
   * @param {Place} [about]
   */
  zoomed(factor, about) {
    const zoom = Math.min(Math.max(this.zoom * factor, 1), LOOK.maxZoom);
    const anchor = about ? this.toPlace(about) : this.focus;
    return this.with({ zoom }).lookingAt({
      x: anchor.x + ((this.focus.x - anchor.x) * this.zoom) / zoom,
      y: anchor.y + ((this.focus.y - anchor.y) * this.zoom) / zoom,
    });
  }

  /**
   * Drag the picture by some pixels.
   * @param {number} right
   * @param {number} down
   */
  panned(right, down) {
    const { focus, scale } = this;
    return this.lookingAt({ x: focus.x - right / scale, y: focus.y + down / scale });
  }

  /**
   * The set's edge can come as far as the centre, and zooming out centres the whole.
   * @param {Place} place
   */
  lookingAt({ x, y }) {
    const limit = Math.min(0.5, 1 - 1 / this.zoom);
    const clip = (/** @type {number} */ value) => Math.min(Math.max(value, -limit), limit);
    return this.with({ focus: { x: clip(x), y: clip(y) } });
  }
}
