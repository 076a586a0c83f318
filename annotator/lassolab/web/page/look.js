/** Icons, markers and sizes. The server writes them into the page from their Python definitions. */

/** @type {import("./types.js").Look} */
export const LOOK = JSON.parse(document.getElementById("look")?.textContent ?? "");

export const UNASSIGNED = -1;

/**
 * The colour and outline of a cluster's marker.
 * @param {number} number A look's number, or `UNASSIGNED`.
 */
export function marker(number) {
  const { colour, shape } = number === UNASSIGNED ? LOOK.unassigned : LOOK.markers[number];
  return { colour, rings: LOOK.shapes[shape] };
}

/** @type {Map<[number, number][][], Path2D>} Each shape's outline, for a radius of 1. */
const outlines = new Map();

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} number A look's number, or `UNASSIGNED`.
 * @param {{x: number, y: number, radius: number, halo?: boolean}} place
 */
export function paintMarker(pen, number, { x, y, radius, halo = false }) {
  const { colour, rings } = marker(number);
  const outline = outlines.get(rings) ?? outlineOf(rings);
  pen.save();
  pen.transform(radius, 0, 0, -radius, x, y);
  if (halo) {
    Object.assign(pen, { strokeStyle: LOOK.colours.paper, lineWidth: 0.9, lineJoin: "round" });
    pen.stroke(outline);
  }
  pen.fillStyle = colour;
  pen.fill(outline);
  pen.restore();
}

/** @param {[number, number][][]} rings */
function outlineOf(rings) {
  const outline = new Path2D();
  if (rings === marker(UNASSIGNED).rings) {
    outline.arc(0, 0, 1, 0, 2 * Math.PI); // much quicker to fill than its polygon
  } else {
    for (const ring of rings) outline.addPath(new Path2D(`M${ring.join(" ")}Z`));
  }
  outlines.set(rings, outline);
  return outline;
}
