/** Buttons that work alike by mouse, finger, pen and key. */

import { element, icon } from "./dom.js";
import { LOOK } from "./look.js";

export const ENTER = "Return";

const DOUBLE_PRESS_MS = 400;
const SAME_PLACE = 40; // pixels between the two halves of a double click or tap
const HOLD_MS = 3000;
/** @type {Record<string, string>} The browser's names for keys, and the window's. */
const KEY_NAMES = {
  Enter: ENTER,
  Escape: "Esc",
  Delete: "Del",
  PageUp: "PgUp",
  PageDown: "PgDown",
  ArrowLeft: "Left",
  ArrowRight: "Right",
  ArrowUp: "Up",
  ArrowDown: "Down",
};

/** @typedef {(device: string) => void} Action */
/** @type {WeakMap<Element, {keys: string[], action: Action}>} */
const bindings = new WeakMap();
/** @type {Map<number, HTMLButtonElement>} What each pointer is holding down. */
const held = new Map();
/** @type {PointerEvent | null} */
let lastMoveOn = null;

/**
 * @typedef {object} ButtonOptions
 * @property {string} [icon]
 * @property {"primary" | "go" | "plain" | "flat"} [kind]
 * @property {string[]} [keys] Such as "Ctrl+Z".
 * @property {"" | "small" | "large"} [square] The size of a button that shows only its icon.
 * @property {boolean} [movesOn] Whether it leads elsewhere. The second half of a double press
 *   on such a button works no other that has come to lie under it.
 * @property {boolean} [hold] Whether it must be held for a while, which nobody does by accident.
 */

/**
 * @param {string} caption
 * @param {Action} action
 * @param {ButtonOptions} options
 */
export function button(caption, action, options = {}) {
  const { kind = "plain", keys = [], square = "", movesOn = false, hold = false } = options;
  const made = element(
    "button",
    square ? `${kind} square ${square}` : kind,
    options.icon ? icon(options.icon) : null,
    square ? null : element("bdi", "", caption),
  );
  made.type = "button";
  made.setAttribute("aria-label", caption);
  if (keys.length) made.title = `${caption} (${keys[0].replace(ENTER, "Enter")})`;
  else if (square) made.title = caption;
  bindings.set(made, { keys: hold ? [] : keys, action });

  // Browsers make a click only of a lone contact, and a resting palm is a second one.
  let holdTimer = 0;
  made.addEventListener("pointerdown", (event) => {
    if (made.disabled || event.button !== 0 || contactSize(event) >= LOOK.palmSize) return;
    if (movesOn && isSecondHalf(event)) return;
    held.set(event.pointerId, made);
    made.classList.add("down");
    clearTimeout(holdTimer);
    if (hold) holdTimer = setTimeout(() => release(event) && action(event.pointerType), HOLD_MS);
  });
  made.addEventListener("pointerup", (event) => {
    const pressed = release(event) && isOver(made, event) && contactSize(event) < LOOK.palmSize;
    if (pressed && !hold && !made.disabled) action(event.pointerType);
  });
  made.addEventListener("pointerleave", release);
  made.addEventListener("pointercancel", release);
  made.addEventListener("mousedown", (event) => event.preventDefault()); // or Enter would repeat it
  made.addEventListener("click", (event) => event.detail === 0 && !hold && action("key"));
  return made;
}

/** What holds a button down during a stroke is a resting hand, so lifting it is no press. */
export function releaseButtons() {
  for (const pressed of held.values()) pressed.classList.remove("down");
  held.clear();
}

/**
 * Press the shown button that has this key. A question, being newest, comes first.
 * @param {KeyboardEvent} event
 */
export function pressByKey(event) {
  const name = keyName(event);
  const typing = event.target instanceof HTMLInputElement;
  if (event.isComposing || (typing && name !== ENTER)) return;
  if (name === ENTER && event.repeat) {
    event.preventDefault(); // a held key must not run through the sets
    return;
  }
  if (name === ENTER && document.activeElement?.matches("button, a")) return;
  const keyed = [...document.querySelectorAll("button")].filter(
    (shown) => !shown.disabled && shown.offsetParent && bindings.get(shown)?.keys.includes(name),
  );
  if (keyed.length) {
    event.preventDefault();
    bindings.get(keyed[keyed.length - 1])?.action("key");
  }
}

/**
 * A key press as text such as "Ctrl+Z". A letter of another script counts as the Latin one that
 * shares its key.
 * @param {KeyboardEvent} event
 */
export function keyName(event) {
  const isLatin = /^[ -~]+$/.test(event.key);
  const key = isLatin ? event.key : event.code.replace(/^(Key|Digit)/, "");
  const name = KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  const shifted = event.shiftKey && /^[A-Z]/.test(name);
  const modifiers = [
    event.ctrlKey || event.metaKey ? "Ctrl+" : "",
    event.altKey ? "Alt+" : "",
    shifted ? "Shift+" : "",
  ];
  return modifiers.join("") + name;
}

/** @param {PointerEvent} event */
export function contactSize(event) {
  return event.pointerType === "touch" ? Math.max(event.width, event.height) : 0;
}

/**
 * @param {PointerEvent} event
 * @returns {boolean} Whether its pointer was holding a button.
 */
function release(event) {
  held.get(event.pointerId)?.classList.remove("down");
  return held.delete(event.pointerId);
}

/**
 * @param {Element} target
 * @param {PointerEvent} event
 */
function isOver(target, { clientX, clientY }) {
  const { left, right, top, bottom } = target.getBoundingClientRect();
  return left <= clientX && clientX <= right && top <= clientY && clientY <= bottom;
}

/** @param {PointerEvent} event */
function isSecondHalf(event) {
  const last = lastMoveOn;
  lastMoveOn = event;
  return (
    last !== null &&
    event.timeStamp - last.timeStamp < DOUBLE_PRESS_MS &&
    Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) <= SAME_PLACE
  );
}
