/** Plays the wordless film of the task, from the script that the server sends. */

import { element, icon, penOf, sizedPen } from "./dom.js";
import { marker, paintMarker, UNASSIGNED } from "./look.js";
import { paintStroke } from "./strokes.js";

/** @typedef {import("./types.js").Film} Film */
/** @typedef {import("./view.js").Place} Place */

const MAX_SCALE = 1.5; // the canvas stays sharp when it is shown this much larger than the film
const HAND = { size: 84, fingertipX: 34, fingertipY: 9 };

/**
 * An element that plays the film over and over while it is on the page.
 * @param {Film} film
 */
export function filmOf(film) {
  const [canvas, hand] = [element("canvas"), icon("hand")];
  const stage = element("div", "film", canvas, hand);
  stage.style.setProperty("--aspect", String(film.width / film.height));
  hand.style.width = `${(100 * HAND.size) / film.width}%`;
  sizedPen(canvas, MAX_SCALE * film.width, MAX_SCALE * film.height).scale(
    canvas.width / film.width,
    canvas.height / film.height,
  );
  const began = performance.now();
  const play = () => {
    if (!stage.isConnected) return;
    const now = ((performance.now() - began) / 1000) % film.seconds;
    paintFrame(penOf(canvas), film, now);
    const { x, y } = fingertip(film, now);
    hand.style.left = `${(100 * (x - HAND.fingertipX)) / film.width}%`;
    hand.style.top = `${(100 * (y - HAND.fingertipY)) / film.height}%`;
    requestAnimationFrame(play);
  };
  requestAnimationFrame(play);
  return stage;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Film} film
 * @param {number} now
 */
function paintFrame(pen, film, now) {
  pen.clearRect(0, 0, film.width, film.height);
  const looks = film.dots.map(() => UNASSIGNED);
  for (const stroke of film.strokes) {
    if (now > stroke.end) {
      for (const dot of stroke.dots) looks[dot] = stroke.cluster;
    } else if (now > stroke.begin) {
      const spare = () => {
        for (const dot of stroke.spared) {
          pen.beginPath();
          pen.arc(...film.dots[dot], 2 * film.dot_radius, 0, 2 * Math.PI);
          pen.fill();
        }
      };
      const brush = stroke.brushes ? film.brush_radius : 0;
      paintStroke(pen, pathSoFar(stroke, now), {
        colour: marker(stroke.cluster).colour,
        brush,
        spare,
      });
    }
  }
  film.dots.forEach(([x, y], dot) => {
    paintMarker(pen, looks[dot], { x, y, radius: film.dot_radius });
  });
}

/**
 * The part of a stroke's path that the hand has covered.
 * @param {Film["strokes"][number]} stroke
 * @param {number} now
 */
function pathSoFar({ path, begin, end }, now) {
  const places = path.map(([x, y]) => ({ x, y }));
  const reached = (places.length - 1) * Math.min(1, Math.max(0, (now - begin) / (end - begin)));
  const passed = Math.floor(reached);
  const tip = between(places[passed], places[Math.ceil(reached)], reached - passed);
  return [...places.slice(0, passed + 1), tip];
}

/**
 * @param {Film} film
 * @param {number} now
 * @returns {Place}
 */
function fingertip(film, now) {
  const rest = { x: film.width / 2, y: 0.75 * film.height };
  let since = 0;
  let place = rest;
  for (const stroke of film.strokes) {
    const [tip] = pathSoFar(stroke, now).slice(-1);
    if (now < stroke.begin) return glide(place, tip, (now - since) / (stroke.begin - since));
    if (now <= stroke.end) return tip;
    [since, place] = [stroke.end, tip];
  }
  return glide(place, rest, (now - since) / (film.seconds - since));
}

/**
 * Like `between`, but it sets off and arrives gently.
 * @param {Place} start
 * @param {Place} end
 * @param {number} share
 */
function glide(start, end, share) {
  return between(start, end, share * share * (3 - 2 * share));
}

/**
 * @param {Place} start
 * @param {Place} end
 * @param {number} share
 */
function between(start, end, share) {
  return { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share };
}
