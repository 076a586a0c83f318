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

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} number A look's number, or `UNASSIGNED`.
 * @param {{x: number, y: number, radius: number, halo?: boolean}} place
 */
export function paintMarker(pen, number, { x, y, radius, halo = false }) {
  const { colour, rings } = marker(number);
  pen.beginPath();
  for (const ring of rings) {
    ring.forEach(([across, up], index) => {
      pen[index ? "lineTo" : "moveTo"](x + across * radius, y - up * radius);
    });
    pen.closePath();
  }
  if (halo) {
    Object.assign(pen, { strokeStyle: LOOK.colours.paper, lineWidth: 0.9 * radius });
    pen.lineJoin = "round";
    pen.stroke();
  }
  pen.fillStyle = colour;
  pen.fill();
}
