/** Making elements. Text is only ever added as text. */

import { LOOK } from "./look.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string | null)} children
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter((child) => child !== null));
  return made;
}

/**
 * A protocol's Markdown. The server's renderer escapes all raw HTML.
 * @param {string} html
 */
export function prose(html) {
  const made = element("div", "prose");
  made.innerHTML = html;
  for (const block of made.children) block.setAttribute("dir", "auto");
  for (const link of made.querySelectorAll("a")) {
    Object.assign(link, { target: "_blank", rel: "noreferrer" });
  }
  return made;
}

/** @param {string} name */
export function icon(name) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  made.setAttribute("viewBox", "0 0 24 24");
  made.setAttribute("class", "icon");
  made.setAttribute("aria-hidden", "true");
  made.innerHTML = LOOK.icons[name];
  return made;
}

/**
 * An icon on a round patch of colour.
 * @param {string} name
 * @param {string} className
 */
export function picture(name, className = "") {
  return element("div", `picture ${className}`, icon(name));
}

/**
 * Give a canvas the screen's own resolution, and return a pen that works in its own pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width In logical pixels, as is the height.
 * @param {number} height
 */
export function sizedPen(canvas, width, height) {
  canvas.width = Math.max(1, Math.round(width * devicePixelRatio));
  canvas.height = Math.max(1, Math.round(height * devicePixelRatio));
  return penOf(canvas);
}

/** @param {HTMLCanvasElement} canvas */
export function penOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}
