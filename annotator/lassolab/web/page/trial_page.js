/** The layout of the page on which a set is labeled. `Drawing` and `TrialRun` make it work. */

import { button, ENTER } from "./buttons.js";
import { text } from "./cards.js";
import { element, icon, picture, sizedPen } from "./dom.js";
import { LOOK, paintMarker } from "./look.js";
import { say, settings } from "./shell.js";

/** @typedef {import("./buttons.js").ButtonOptions} ButtonOptions */
/** @typedef {Pick<import("./types.js").Trial, "tools" | "zoom" | "time_limit">} Layout */

const CHIP = 32;
const HEAP = { size: 48, radius: 15, dots: 6, dotRadius: 5.5 };

/** Tools on one side, the plot in the middle, and progress and Finish on the other. */
export class TrialPage {
  /** @type {Map<string, HTMLButtonElement>} By the key of their wording. */
  buttons = new Map();
  #progress = text("p", "strong", "");
  #done = element("div");
  #timeLeft = element("div");
  #seconds = text("p", "muted", "");
  #groups = element("div", "groups");
  #hint = text("p", "muted", "");
  /** @type {HTMLElement | null} */
  #question = null;

  /**
   * @param {Layout} layout
   * @param {HTMLElement} plot
   * @param {(name: string, device: string) => void} pressed
   */
  constructor(layout, plot, pressed) {
    this.pressed = pressed;
    const child = settings.child_mode;
    const kind = child ? "plain" : "flat";
    const section = (/** @type {string[]} */ names) =>
      element("div", "section", ...names.map((name) => this.#button(name, { kind })));
    const tools = [section(layout.tools), section(["undo", "redo", "clear"])];
    const groups = child
      ? [this.#groups]
      : [text("p", "strong", say("groups")), this.#groups, this.#button("delete", { kind })];
    const finish = this.#button("finish", { kind: child ? "go" : "primary", movesOn: true });
    const join = this.#button("join", { icon: "", square: "large" });
    this.element = element(
      "div",
      "trial",
      element("div", "tools", ...tools, layout.zoom ? this.#zoomButtons() : null),
      element("div", "frame", plot),
      element("div", "prompt", join, this.#hint),
      element("div", "side", this.#status(layout), ...groups, finish),
    );
    this.element.addEventListener("contextmenu", (event) => event.preventDefault());
    this.#seconds.hidden = this.#hint.hidden = child;
  }

  /** @param {import("./types.js").Trial} trial */
  showProgress({ practice, number, total }) {
    this.#progress.textContent = practice ? say("practice") : say("progress", { number, total });
    this.#done.style.width = `${practice ? 0 : (100 * number) / total}%`;
  }

  /**
   * @param {number} left
   * @param {number} limit
   */
  showTime(left, limit) {
    const whole = Math.ceil(left);
    this.#timeLeft.style.width = `${(100 * left) / limit}%`;
    this.#seconds.textContent = `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
  }

  /** @param {Record<string, boolean>} states */
  enable(states) {
    for (const [name, made] of this.buttons) {
      if (name in states) made.disabled = !states[name];
    }
  }

  /**
   * @param {string[]} tools
   * @param {string} inHand
   * @param {string} hint The key of its wording.
   */
  showTool(tools, inHand, hint) {
    for (const name of tools) {
      this.buttons.get(name)?.setAttribute("aria-pressed", String(name === inHand));
    }
    this.#hint.textContent = say(hint);
  }

  /**
   * A marker for each group. There are no counts or names, which could sway the next loop.
   * @param {number[]} looks
   * @param {number} chosen Its place among them.
   * @param {(place: number) => void} choose
   */
  showGroups(looks, chosen, choose) {
    if (this.#groups.dataset.looks !== looks.join()) {
      this.#groups.dataset.looks = looks.join();
      const chips = looks.map((look, place) => {
        const chip = button(String(place + 1), () => choose(place), { square: "small" });
        chip.append(markerPicture(look));
        return chip;
      });
      const none = settings.child_mode ? [] : [text("p", "muted", say("no_groups"))];
      this.#groups.replaceChildren(...(looks.length ? chips : none));
    }
    this.#groups.querySelectorAll("button").forEach((chip, place) => {
      const wasChosen = chip.getAttribute("aria-pressed") === "true";
      if (place === chosen && !wasChosen) chip.scrollIntoView({ block: "nearest" });
      chip.setAttribute("aria-pressed", String(place === chosen));
    });
  }

  /**
   * The wordless offer to join: a heap in the clusters' looks, an arrow, and the heap in one look.
   * @param {number[]} looks
   */
  showOffer(looks) {
    const join = this.buttons.get("join");
    if (looks.length && join && join.dataset.looks !== looks.join()) {
      join.dataset.looks = looks.join();
      join.replaceChildren(heapPicture(looks), icon("next"), heapPicture(looks.slice(0, 1)));
    }
  }

  /**
   * Ask whether to leave dots unassigned. Without `finish`, say that none may be.
   * @param {number} count
   * @param {() => void} back
   * @param {(() => void) | null} finish
   */
  confirm(count, back, finish) {
    const child = settings.child_mode;
    const message = say(finish ? "unassigned" : "assign_all", { count });
    const kind = child ? "go" : "primary";
    this.#ask(
      child ? picture("unassigned") : text("p", "", message),
      answerButton(say("back"), back, { icon: "lasso", keys: ["Esc"] }),
      finish && answerButton(say("finish_anyway"), finish, { icon: "finish", kind, keys: [ENTER] }),
    );
  }

  /**
   * Ask for a confidence from 1 up: by numbers, or for a child by faces.
   * @param {string[]} faces The icon of each step.
   * @param {(step: number) => void} rated
   */
  rate(faces, rated) {
    const steps = faces.map((face, index) => {
      const step = index + 1;
      return answerButton(String(step), () => rated(step), {
        icon: face,
        keys: [String(step % 10)],
      });
    });
    const words = (/** @type {string} */ role, /** @type {string} */ key) =>
      settings.child_mode ? null : text("p", role, say(key));
    const ends = [words("muted", "confidence_low"), words("muted", "confidence_high")];
    this.#ask(words("strong", "confidence"), element("div", "scale", ends[0], ...steps, ends[1]));
  }

  dismiss() {
    this.#question?.remove();
  }

  /** @param {...(Node | null)} parts */
  #ask(...parts) {
    this.dismiss();
    this.#question = Object.assign(element("div", "ask", ...parts), { role: "alert" });
    this.element.append(this.#question);
  }

  /** @param {Layout} layout */
  #status({ time_limit }) {
    const pause = this.#button("pause", { kind: "flat", square: "small", hold: settings.kiosk });
    const bar = element("div", "bar", this.#timeLeft);
    const timer = element("div", "timer", picture("time_up"), bar, this.#seconds);
    timer.hidden = time_limit === null;
    const heading = settings.child_mode ? this.#button("demonstrate") : this.#progress;
    return element("div", "status", heading, pause, element("div", "bar", this.#done), timer);
  }

  #zoomButtons() {
    const move = this.#button("move", settings.child_mode ? { square: "small" } : { kind: "flat" });
    const zooms = ["zoom_in", "zoom_out", "zoom_reset"];
    return element("div", "zooms", move, ...zooms.map((n) => this.#button(n, { square: "small" })));
  }

  /**
   * @param {string} name
   * @param {ButtonOptions} options
   */
  #button(name, options = {}) {
    const child = settings.child_mode;
    const made = button(say(name), (device) => this.pressed(name, device), {
      icon: child && name === "clear" ? "delete" : name, // a bin is unlike undo's arrow
      keys: LOOK.keys[name],
      square: child ? "large" : "",
      ...options,
    });
    made.classList.add(name);
    this.buttons.set(name, made);
    return made;
  }
}

/** The side of the largest plot that this window can show. It is the same in child mode. */
export function plotRoom() {
  const plot = element("div", "plot");
  const layout = { tools: [], zoom: false, time_limit: null };
  const page = new TrialPage(layout, plot, () => {}).element;
  page.classList.add("measured");
  document.body.append(page);
  const { width, height } = plot.getBoundingClientRect();
  page.remove();
  return Math.min(width, height);
}

/** @param {number} look */
function markerPicture(look) {
  const canvas = element("canvas");
  const pen = sizedPen(canvas, CHIP, CHIP);
  pen.scale(devicePixelRatio, devicePixelRatio);
  paintMarker(pen, look, { x: CHIP / 2, y: CHIP / 2, radius: 9.5 });
  return canvas;
}

/** @param {number[]} looks */
function heapPicture(looks) {
  const canvas = element("canvas");
  const pen = sizedPen(canvas, HEAP.size, HEAP.size);
  pen.scale(devicePixelRatio, devicePixelRatio);
  for (let dot = 0; dot < HEAP.dots; dot++) {
    const turn = (2 * Math.PI * (dot + 2)) / HEAP.dots;
    paintMarker(pen, looks[Math.floor((dot * looks.length) / HEAP.dots)], {
      x: HEAP.size / 2 + HEAP.radius * Math.cos(turn),
      y: HEAP.size / 2 + HEAP.radius * Math.sin(turn),
      radius: HEAP.dotRadius,
    });
  }
  return canvas;
}

/**
 * @param {string} caption
 * @param {() => void} action
 * @param {ButtonOptions} options
 */
function answerButton(caption, action, options) {
  /** @type {ButtonOptions} */
  const face = settings.child_mode ? { square: "large" } : { icon: "" };
  return button(caption, action, { ...options, ...face, movesOn: true });
}
