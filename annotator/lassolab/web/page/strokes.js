/** Painting a stroke: its line, and a tint on exactly what it selects. */

const LINE_WIDTH = 2.5;
const SHADE = 42 / 255;

/**
 * @typedef {object} Ink
 * @property {string} colour
 * @property {number} brush The brush's radius, or 0 for a loop.
 * @property {boolean} [waiting] Whether it is finished, and not yet saved.
 * @property {(() => void) | null} [spare] Paints what the loop goes round and leaves alone.
 */

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {{x: number, y: number}[]} path
 * @param {Ink} ink
 */
export function paintStroke(pen, path, { colour, brush, waiting = false, spare = null }) {
  const line = new Path2D();
  for (const { x, y } of path) line.lineTo(x, y);
  pen.save();
  Object.assign(pen, { fillStyle: colour, strokeStyle: colour, globalAlpha: SHADE });
  Object.assign(pen, { lineCap: "round", lineJoin: "round", lineWidth: 2 * brush });
  if (brush) pen.stroke(line);
  else pen.fill(line, "nonzero");
  pen.globalAlpha = 1;
  if (spare) {
    pen.globalCompositeOperation = "destination-out";
    spare();
    pen.globalCompositeOperation = "source-over";
  }
  pen.lineWidth = waiting ? 1 : LINE_WIDTH;
  pen.setLineDash(waiting ? [4, 4] : []);
  pen.stroke(line);
  if (!brush) {
    const last = path[path.length - 1];
    pen.lineWidth = 1;
    pen.beginPath();
    pen.moveTo(last.x, last.y);
    pen.lineTo(path[0].x, path[0].y);
    pen.stroke();
  }
  pen.restore();
}
