/** The plain pages: a picture, some text and a row of buttons. */

import { button, ENTER } from "./buttons.js";
import { element, picture } from "./dom.js";
import { say, settings, showPage } from "./shell.js";

/**
 * Show a card in the middle of the window. Long content scrolls, and the buttons stay in view.
 * @param {string} name
 * @param {{title?: string, icon?: string, body?: (Node | null)[], buttons?: (Node | null)[]}} parts
 */
export function showCard(name, { title = "", icon = "", body = [], buttons = [] }) {
  const heading = title ? text("h1", "", title) : null;
  const content = element("div", "content", icon ? picture(icon, icon) : null, heading, ...body);
  const row = element("div", "buttons", ...buttons);
  const card = element("section", icon ? "card centred" : "card", content, row);
  showPage(element("div", "card-page", card), name);
}

/**
 * A paragraph or heading that runs in the direction of its own script.
 * @param {"p" | "h1"} tag
 * @param {string} className
 * @param {string} words
 */
export function text(tag, className, words) {
  return Object.assign(element(tag, className, words), { dir: "auto" });
}

/**
 * A button that leads to another page. For a child, one with an icon is a big picture.
 * @param {string} wording
 * @param {() => void} action
 * @param {import("./buttons.js").ButtonOptions} options
 */
export function stepButton(wording, action, { icon = "", kind = "primary", keys = [ENTER] } = {}) {
  const options = { kind, keys, movesOn: true };
  if (!(settings.child_mode && icon)) return button(say(wording), action, options);
  const colour = kind === "primary" ? "go" : kind;
  return button(say(wording), action, { ...options, icon, kind: colour, square: "large" });
}

/**
 * The last page, with the code or the way back that a recruiting platform needs.
 * @param {string} name
 * @param {{icon: string, code: string, url: string, note?: string, next?: () => void}} parts
 */
export function showFarewell(name, { icon, code, url, note, next }) {
  const completion = code ? text("p", "completion", say("completion_code", { code })) : null;
  showCard(name, {
    title: say(name),
    icon,
    body: [completion, note ? text("p", "muted", note) : null],
    buttons: [
      next ? stepButton("next_person", next, { kind: "plain", keys: [] }) : null,
      url ? stepButton("return", () => location.assign(url)) : null,
    ],
  });
}

/** @param {() => void} measureAgain */
export function showTooSmall(measureAgain) {
  showCard("too_small", {
    title: say("too_small"),
    icon: "zoom_reset",
    body: [text("p", "", say("window_too_small"))],
    buttons: [stepButton("try_again", measureAgain)],
  });
}
