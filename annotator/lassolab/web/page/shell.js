/** The frame round the pages: wording, the page on show, and news of saving. */

import { pressByKey } from "./buttons.js";
import { LOOK } from "./look.js";
import { delays } from "./server.js";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const banner = /** @type {HTMLElement} */ (document.getElementById("banner"));

/** The wording and mode of whoever is taking part. Change them through `adopt`. */
export const settings = { ...LOOK.settings };

/** @param {import("./types.js").Settings} adopted */
export function adopt(adopted) {
  Object.assign(settings, adopted);
  document.documentElement.dir = settings.right_to_left ? "rtl" : "ltr";
  document.body.classList.toggle("child", settings.child_mode);
}

/**
 * @param {string} key
 * @param {Record<string, string | number>} values
 */
export function say(key, values = {}) {
  return settings.wording[key].replace(/\{(\w+)\}/g, (found, name) =>
    String(values[name] ?? found),
  );
}

/**
 * @param {HTMLElement} page
 * @param {string} name
 */
export function showPage(page, name) {
  if (main.firstChild !== page) main.replaceChildren(page);
  main.dataset.page = name;
  page.querySelector("input")?.focus({ preventScroll: true });
}

/** Browsers go full screen only in answer to a press, and some never do. */
function fillScreen() {
  if (settings.kiosk && document.fullscreenEnabled && !document.fullscreenElement) {
    document.documentElement.requestFullscreen().catch(() => {});
  }
}

adopt(LOOK.settings);
addEventListener("keydown", pressByKey);
addEventListener("pointerup", fillScreen);
delays.addEventListener("change", (event) => {
  const wording = /** @type {CustomEvent<string>} */ (event).detail;
  banner.textContent = wording && say(wording);
  banner.className = wording;
});
