/** The tools in the person's hand. What a stroke or an edit does is for the server to say. */

import { keyName } from "./buttons.js";
import { LOOK, marker } from "./look.js";
import { Plot } from "./plot.js";
import { Pointers } from "./pointers.js";
import { ask } from "./server.js";
import { settings } from "./shell.js";
import { TrialPage } from "./trial_page.js";

/** @typedef {import("./contacts.js").Contact} Contact */
/** @typedef {import("./types.js").Saved} Saved */
/** @typedef {import("./types.js").Gesture} Gesture */
/** @typedef {"drawing" | "confirming" | "locked"} Stage */

const EDITS = ["undo", "redo", "clear", "delete", "join"];
const PREVIEW_MS = 200;
const PREVIEW_VERTICES = 200;
/** @type {Record<string, [number, number]>} */
const PANS = { Left: [60, 0], Right: [-60, 0], Up: [0, 60], Down: [0, -60] };
/** @type {Record<string, number>} */
const GROUP_STEPS = { PgUp: -1, PgDown: 1 };
/** @type {Record<string, number>} */
const ZOOMS = { zoom_in: LOOK.zoomStep, zoom_out: 1 / LOOK.zoomStep, zoom_reset: 0 };

/**
 * @typedef {object} Listener
 * @property {(gesture: Gesture) => void} acted
 * @property {(name: string) => void} asked For "finish", "pause" or "demonstrate".
 * @property {() => void} resumed A stroke began, or a tool was picked.
 */

export class Drawing {
  /** @type {Stage} */
  #stage = "drawing";
  /** @type {Gesture[]} */
  #waiting = [];
  #previewTimer = 0;

  /**
   * @param {import("./types.js").Trial} trial
   * @param {Saved} saved
   * @param {string} token
   * @param {Listener} listener
   */
  constructor(trial, saved, token, listener) {
    this.trial = trial;
    this.saved = saved;
    this.token = token;
    this.listener = listener;
    /** @type {import("./types.js").Hand} */
    this.hand = { tool: trial.instrument, instrument: trial.instrument, chosen: null, since: 0 };
    const scatter = { x: floats(trial.x), y: floats(trial.y), appearance: trial.appearance };
    this.plot = new Plot(scatter, trial.zoom);
    if (trial.view) this.plot.view = this.plot.view.with(trial.view);
    this.plot.addEventListener("moved", () => this.#showControls());
    this.colouring = colouringOf(saved, scatter.x.length);
    this.page = new TrialPage(trial, this.plot.element, (name, by) => this.#press(name, by));
    this.page.showProgress(trial);
    this.pointers = new Pointers(this.plot, {
      began: (contact) => this.#begin(contact),
      grew: (contact) => this.#grow(contact),
      dropped: () => this.#dropStroke(),
      ended: (contact) => this.#end(contact),
      tapped: ({ path }) => this.#choose(this.plot.labelAt(path[0]) - 1),
    });
  }

  /** How many actions the trial has had, saved or not. */
  get count() {
    return this.saved.count + this.#waiting.length;
  }

  /**
   * Colour what is on disk, and outline what is not.
   * @param {Saved} saved
   * @param {Gesture[]} waiting
   * @param {Stage} stage
   */
  show(saved, waiting, stage) {
    if (saved.count !== this.saved.count) {
      this.colouring = colouringOf(saved, this.plot.scatter.x.length);
    }
    if (this.hand.since < saved.count && !waiting.length) {
      this.hand = { ...this.hand, chosen: saved.chosen, since: saved.count };
    }
    this.saved = saved;
    this.#waiting = waiting;
    this.#stage = stage;
    const strokes = waiting.flatMap(({ stroke }) => stroke ?? []);
    this.plot.show(this.colouring, strokes, stage === "confirming");
    this.#showControls();
  }

  /** @param {KeyboardEvent} event */
  pressKey(event) {
    const name = keyName(event);
    const { clusters } = this.saved;
    if (name in PANS) {
      this.plot.moveTo(this.plot.view.panned(...PANS[name]));
    } else if (name in GROUP_STEPS) {
      this.#choose((this.#chosenPlace + GROUP_STEPS[name] + clusters.length) % clusters.length);
    } else if (name === "Esc") {
      this.pointers.cancel();
    }
  }

  get #chosenPlace() {
    return this.saved.clusters.indexOf(this.hand.chosen ?? -1);
  }

  /**
   * @param {string} name
   * @param {string} device
   */
  #press(name, device) {
    if (this.pointers.drawing) return; // in mid-stroke, it is the other hand
    if (name in ZOOMS) {
      this.plot.moveTo(this.plot.view.zoomed(ZOOMS[name]));
    } else if (EDITS.includes(name)) {
      this.listener.acted({ edit: name, hand: this.hand, device });
    } else if (name in this.trial.hints) {
      const instrument = name === "lasso" || name === "brush" ? name : this.hand.instrument;
      this.hand = { ...this.hand, tool: name, instrument };
      this.listener.resumed();
    } else {
      this.listener.asked(name);
    }
  }

  /** @param {number} place Among the clusters. */
  #choose(place) {
    if (place in this.saved.clusters && !this.pointers.drawing) {
      this.hand = { ...this.hand, chosen: this.saved.clusters[place], since: this.count };
      this.#showControls();
    }
  }

  /** @param {Contact} contact */
  #begin({ path, erases }) {
    const { tool, instrument } = this.hand;
    const look = tool === "add" ? this.saved.looks[this.#chosenPlace] : this.saved.next_look;
    const takesOut = erases || tool === "remove" || look === undefined;
    const colour = takesOut ? LOOK.colours.muted : marker(look).colour;
    const brush = instrument === "brush" ? this.plot.view.brushPixels : 0;
    this.plot.stroke = { path, colour, brush, spared: [] };
    this.listener.resumed();
  }

  /** @param {Contact} contact */
  #grow(contact) {
    if (this.plot.stroke) this.plot.stroke.path = contact.path;
    this.plot.repaint();
    if (this.#previewTimer === 0 && this.saved.clusters.length) {
      this.#previewTimer = setTimeout(() => this.#preview(contact), PREVIEW_MS);
    }
  }

  /**
   * Ask what the stroke so far would do, so that what is shaded is what will be selected.
   * @param {Contact} contact
   */
  async #preview(contact) {
    const { stroke } = this.plot;
    const { path } = contact;
    const isPlain = this.hand.tool === "remove" || contact.erases;
    const length = path.length;
    if (stroke?.path === path && !isPlain && this.plot.isInDoubt(stroke)) {
      const stride = Math.ceil(length / PREVIEW_VERTICES);
      const thinned = path.filter((_, index) => index % stride === 0 || index === length - 1);
      const body = { hand: this.hand, stroke: this.#strokeOf(thinned, false) };
      const outcome = await ask("api/preview", body, this.token);
      stroke.colour = outcome?.colour ?? stroke.colour;
      stroke.spared = outcome?.spared ?? stroke.spared;
      this.plot.repaint();
    }
    this.#previewTimer = 0;
    if (this.plot.stroke === stroke && stroke && contact.path.length > length) this.#grow(contact);
  }

  #dropStroke() {
    this.plot.stroke = null;
    this.plot.repaint();
  }

  /** @param {Contact} contact */
  #end({ path, erases, device }) {
    this.#dropStroke();
    this.listener.acted({ stroke: this.#strokeOf(path, erases), hand: this.hand, device });
  }

  /**
   * @param {Contact["path"]} path
   * @param {boolean} erases
   * @returns {import("./types.js").Stroke}
   */
  #strokeOf(path, erases) {
    const { view } = this.plot;
    const places = path.map((pixel) => view.toPlace(pixel));
    return {
      x: places.map(({ x }) => x),
      y: places.map(({ y }) => y),
      times: path.map(({ seconds }) => Math.round(1000 * (seconds - path[0].seconds)) / 1000),
      radius: this.hand.instrument === "brush" ? view.brushPixels / view.scale : null,
      erases,
    };
  }

  #showControls() {
    const { zoom } = this.plot.view;
    const open = this.#stage !== "locked";
    // Until the server has judged what waits, only it knows what is possible.
    const last = this.#waiting[this.#waiting.length - 1];
    const guess = { add: true, remove: true, delete: true, clear: true, undo: true, join: false };
    /** @type {Record<string, boolean>} */
    const possible = {
      ...this.saved.enabled,
      ...(last && { ...guess, redo: last.edit === "undo" || last.edit === "redo" }),
      move: zoom > 1,
    };
    if (!possible[this.hand.tool]) this.hand = { ...this.hand, tool: this.hand.instrument };
    const { tool, instrument } = this.hand;
    this.page.enable({
      ...Object.fromEntries(Object.entries(possible).map(([name, can]) => [name, can && open])),
      finish: this.#stage === "drawing",
      join: possible.join && this.#stage === "drawing",
      zoom_in: zoom < LOOK.maxZoom,
      zoom_out: zoom > 1,
      zoom_reset: zoom > 1,
    });
    this.page.showTool(Object.keys(this.trial.hints), tool, this.trial.hints[tool][instrument]);
    this.page.showGroups(this.saved.looks, this.#chosenPlace, (place) => {
      this.#choose(place);
      // To a child, the list is pots of paint.
      if (settings.child_mode && this.#stage !== "locked") this.#press("add", "");
    });
    this.page.showOffer(this.saved.offer);
    this.pointers.locked = !open;
    this.pointers.panning = tool === "move";
    this.plot.element.classList.toggle("panning", tool === "move");
  }
}

/** @param {string} base64 */
function bytes(base64) {
  const text = atob(base64);
  const decoded = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) decoded[index] = text.charCodeAt(index);
  return decoded;
}

/** @param {string} base64 */
function floats(base64) {
  return new Float32Array(bytes(base64).buffer);
}

/**
 * @param {Saved} saved
 * @param {number} points
 */
function colouringOf({ labels, looks }, points) {
  const decoded = bytes(labels);
  return { labels: decoded.length > points ? new Uint16Array(decoded.buffer) : decoded, looks };
}
