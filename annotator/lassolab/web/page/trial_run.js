/** One trial, from its first stroke to its finish, with its clock. */

import { dotSize } from "./dots.js";
import { Drawing } from "./drawing.js";
import { showPage } from "./shell.js";

/** @typedef {import("./types.js").PageEvent} PageEvent */
/** @typedef {import("./types.js").Saved} Saved */
/**
 * "checking": Finish was pressed, and waits to hear whether the last strokes left dots out.
 * @typedef {"drawing" | "checking" | "confirming" | "rating" | "over"} Stage
 */

const TICK_MS = 100;
const REMEMBER_SECONDS = 1; // between writes of the time used to the browser's storage
const REPORT_SECONDS = 10; // and to the server, when nothing else carries it
const IDLE_SECONDS = 120; // but no longer than this, or a tab left open would never drop out
const SETTLE_MS = 300; // a zoom, drag or resize is recorded when it has rested this long

export class TrialRun {
  /** @type {Stage} */
  #stage = "drawing";
  /** @type {number | null} */
  #runningSince = null;
  #onScreen = false;
  #reported = 0;
  #lastActive = 0;
  #ticker = 0;
  /** @type {Map<() => void, number>} What is to be recorded once it rests, and its timer. */
  #settling = new Map();

  /**
   * @param {import("./types.js").Trial} trial
   * @param {Saved} saved
   * @param {import("./outbox.js").Outbox} outbox
   * @param {(reason: string) => void} interrupt For "pause" and "demonstrate".
   */
  constructor(trial, saved, outbox, interrupt) {
    this.trial = trial;
    this.saved = saved;
    this.outbox = outbox;
    const { clock, token } = outbox.seat;
    this.banked = Math.max(saved.elapsed, clock.trial === trial.index ? clock.elapsed : 0);
    this.begun = trial.begun;
    this.drawing = new Drawing(trial, saved, token, {
      acted: (gesture) => this.#act(gesture),
      asked: (name) => (name === "finish" ? this.#askToFinish() : interrupt(name)),
      resumed: () => this.#enter(this.#stage === "confirming" ? "drawing" : this.#stage),
    });
    const { plot } = this.drawing;
    plot.addEventListener("moved", () => this.#whenSettled(this.#recordView));
    plot.addEventListener("resized", () => this.#whenSettled(this.#recordDisplay));
  }

  /** Seconds on screen, without pauses. */
  get elapsed() {
    const running = this.#runningSince === null ? 0 : performance.now() - this.#runningSince;
    const seconds = Math.round(1000 * this.banked + running) / 1000;
    return Math.min(Math.max(seconds, this.banked), this.trial.time_limit ?? Infinity);
  }

  /** Put the set on screen, and go on with its clock. */
  show() {
    if (this.#onScreen) return;
    this.#enter(this.#stage);
    showPage(this.drawing.page.element, "trial");
    this.drawing.plot.measure();
    this.#onScreen = true;
    if (this.begun) this.note("resume");
    this.begun = true;
    this.#settle();
    this.#enter(this.#stage);
  }

  /** Stop the clock, as the set is no longer seen. */
  hide() {
    if (!this.#onScreen) return;
    this.#stopClock();
    this.note("stop");
    this.#onScreen = false;
  }

  close() {
    this.#stage = "over";
    this.#stopClock();
    this.drawing.plot.close();
  }

  /**
   * Take in what the server has on disk.
   * @param {Saved} saved
   * @param {import("./types.js").Step} step
   */
  update(saved, step) {
    this.saved = saved;
    const settled = !this.outbox.unsent.some(({ type }) => type !== "note");
    if (step.name === "rate" && settled && this.#stage !== "rating") {
      this.#enter("rating");
      this.drawing.page.rate(step.faces, (confidence) => {
        this.#send({ type: "rating", confidence });
        this.#enter("over");
      });
    } else if (step.name === "draw" && settled && this.#stage === "checking") {
      this.#askToFinish();
    } else {
      const wasRefused = step.name === "draw" && settled && this.#stage === "over";
      this.#enter(wasRefused ? "drawing" : this.#stage);
    }
  }

  /** @param {"stop" | "resume" | "blur" | "focus" | "tick"} kind */
  note(kind) {
    if (kind === "blur") this.drawing.pointers.cancel();
    if (this.#onScreen && this.#stage !== "over") this.#send({ type: "note", kind });
  }

  /** @param {KeyboardEvent} event */
  pressKey(event) {
    if (this.#onScreen) this.drawing.pressKey(event);
  }

  get #waiting() {
    return this.outbox.unsent.flatMap(({ gesture }) => gesture ?? []);
  }

  /** @param {Stage} stage */
  #enter(stage) {
    if (stage !== this.#stage) this.drawing.page.dismiss();
    this.#stage = stage;
    const open = stage === "drawing" || stage === "confirming";
    if (!open) this.#stopClock();
    this.drawing.show(this.saved, this.#waiting, open ? stage : "locked");
    if (open && this.#onScreen && this.#runningSince === null) {
      this.#runningSince = performance.now();
      this.#ticker = setInterval(() => this.#tick(), TICK_MS);
      this.#tick();
    }
  }

  #stopClock() {
    this.banked = this.elapsed;
    this.#runningSince = null;
    clearInterval(this.#ticker);
    this.drawing.pointers.cancel();
    this.#settle();
  }

  #tick() {
    const { elapsed, trial } = this;
    const { seat, unsent } = this.outbox;
    const isDue = elapsed > this.#reported + REPORT_SECONDS && !unsent.length;
    if (trial.time_limit !== null) {
      this.drawing.page.showTime(trial.time_limit - elapsed, trial.time_limit);
    }
    if (elapsed === trial.time_limit) {
      this.#finish();
    } else if (isDue && elapsed < this.#lastActive + IDLE_SECONDS) {
      this.note("tick");
    } else if (
      seat.clock.trial !== trial.index ||
      elapsed > seat.clock.elapsed + REMEMBER_SECONDS
    ) {
      seat.clock = { trial: trial.index, elapsed };
      seat.save();
    }
  }

  /** @param {import("./types.js").Gesture} gesture */
  #act(gesture) {
    this.#settle();
    this.#send({ type: "act", number: this.drawing.count, gesture, canvas: this.#canvas });
    this.#enter("drawing");
  }

  #askToFinish() {
    if (this.#waiting.length) {
      this.#enter("checking");
    } else if (this.saved.unassigned) {
      this.#enter("confirming");
      const anyway = this.saved.can_finish ? () => this.#finish() : null;
      if (this.#stage !== "confirming") return; // the time ran out just then
      this.drawing.page.confirm(this.saved.unassigned, () => this.#enter("drawing"), anyway);
    } else {
      this.#finish();
    }
  }

  #finish() {
    this.#stopClock();
    this.#send({ type: "finish", number: this.drawing.count });
    this.#enter("over");
  }

  /** @param {Omit<PageEvent, "trial">} event */
  #send(event) {
    this.#reported = this.elapsed;
    if (event.kind !== "tick") this.#lastActive = this.#reported;
    const timed =
      event.type === "show" || event.type === "rating" ? {} : { elapsed: this.#reported };
    this.outbox.add({ ...event, ...timed, trial: this.trial.index });
  }

  /** @returns {[number, number]} */
  get #canvas() {
    const { width, height } = this.drawing.plot.view;
    return [Math.max(1, Math.round(width)), Math.max(1, Math.round(height))];
  }

  #recordView = () => {
    const { zoom, focus } = this.drawing.plot.view;
    this.#send({ type: "note", kind: "view", view: { zoom, focus } });
  };

  #recordDisplay = () => {
    const { scatter, view } = this.drawing.plot;
    const display = {
      dot_size: dotSize(scatter, view.with({ zoom: 1 })),
      opacity: scatter.appearance.opacity,
      plot_size: view.side,
      canvas: this.#canvas,
      screen: [screen.width, screen.height],
      scaling: devicePixelRatio,
    };
    this.#send({ type: "show", display });
  };

  /** @param {() => void} record */
  #whenSettled(record) {
    clearTimeout(this.#settling.get(record));
    this.#settling.set(
      record,
      setTimeout(() => this.#settle(), SETTLE_MS),
    );
  }

  #settle() {
    for (const [record, timer] of this.#settling) {
      clearTimeout(timer);
      if (this.#stage !== "over") record();
    }
    this.#settling.clear();
  }
}
