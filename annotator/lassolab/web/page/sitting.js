/** One participant's way from the instructions to the thanks. It shows the step that it is told. */

import { showCard, showFarewell, showTooSmall, stepButton, text } from "./cards.js";
import { prose } from "./dom.js";
import { filmOf } from "./film.js";
import { Outbox } from "./outbox.js";
import { showError, showQuestions } from "./questions.js";
import { startAfresh } from "./seat.js";
import { Rejected } from "./server.js";
import { adopt, say, settings } from "./shell.js";
import { plotRoom } from "./trial_page.js";
import { TrialRun } from "./trial_run.js";

/** @typedef {import("./types.js").Reply} Reply */

const NO_SUCH_PERSON = 403;
const NO_SUCH_LINK = 404;

export class Sitting {
  /** @type {TrialRun | null} */
  #run = null;
  /** @type {import("./types.js").Trial | null} */
  #trial = null;
  /** The step on screen. A reply that names the same one leaves the page as it is. */
  #shown = "";
  #interrupted = false;

  /** @param {import("./seat.js").Seat} seat */
  constructor(seat) {
    this.seat = seat;
    this.outbox = new Outbox(
      seat,
      (reply) => this.#take(reply),
      (error) => this.#fail(error),
    );
    seat.claim();
    seat.sitDown();
    seat.whenDisplaced(() => this.#end(showOtherTab));
    addEventListener("blur", () => this.#run?.note("blur"));
    addEventListener("focus", () => this.#run?.note("focus"));
    addEventListener("keydown", (event) => this.#run?.pressKey(event));
    addEventListener("pagehide", () => this.#hide());
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) this.#hide();
      else this.#showSet();
    });
    addEventListener("resize", () => this.#showSet());
    this.outbox.send();
  }

  /** @param {Reply} reply */
  #take({ settings, code, step, trial, saved, problem }) {
    if (settings) adopt(settings);
    if (trial) {
      this.#trial = trial;
      this.outbox.hasTrial = trial.index;
    }
    Object.assign(this.seat, { code, finished: step.name === "thanks" }).save();
    const onSet = step.name === "draw" || step.name === "rate";
    const place = `${onSet ? "set" : step.name} ${"trial" in step ? step.trial : ""}`;
    if (place === this.#shown) {
      if (saved) this.#run?.update(saved, step);
      if (problem?.text) showError(problem.text);
    } else if (!this.outbox.unsent.length) {
      this.#shown = place;
      this.#run?.close();
      this.#run = null;
      this.#interrupted = false;
      if (onSet && saved && this.#trial) this.#begin(this.#trial, saved, step);
      else this.#showStep(step);
    }
  }

  /**
   * @param {import("./types.js").Trial} trial
   * @param {import("./types.js").Saved} saved
   * @param {import("./types.js").Step} step
   */
  #begin(trial, saved, step) {
    this.#run = new TrialRun(trial, saved, this.outbox, (reason) => this.#interrupt(trial, reason));
    this.#run.update(saved, step);
    this.#showSet();
  }

  /** The set is seen at the protocol's size, or not at all. */
  #showSet() {
    if (!this.#run || this.#interrupted || document.hidden) return;
    const { plot_size } = this.#run.trial.appearance;
    if (plot_size !== null && plotRoom() < plot_size) {
      this.#run.hide();
      showTooSmall(() => this.#showSet());
    } else {
      this.#run.show();
    }
  }

  /** @param {import("./types.js").Step} step */
  #showStep(step) {
    const began = performance.now();
    const leave = () => {
      const seconds = step.name === "break" ? (performance.now() - began) / 1000 : null;
      const trial = "trial" in step ? step.trial : 0;
      this.#sendOnce({ type: "continue", page: step.name, trial, seconds });
    };
    switch (step.name) {
      case "instructions":
        return showInstructions(step, leave);
      case "time_up":
      case "break":
        return showCard(step.name, {
          title: say(step.name),
          icon: step.name,
          buttons: [go(leave)],
        });
      case "questions":
        return showQuestions("questions_after", step.questions, (answers) =>
          this.#sendOnce({ type: "answers", answers }),
        );
      case "debrief": {
        const body = [prose(step.html)];
        return showCard("debrief", { title: say("debrief"), body, buttons: [go(leave)] });
      }
      case "thanks": {
        // A recruit can withdraw by their id, and might paste the wrong one of two codes.
        const isRecruit = this.seat.identity && (step.code || step.url);
        return showFarewell("thanks", {
          ...step,
          icon: settings.child_mode ? "star" : "finish",
          note: isRecruit ? "" : say("your_code", { code: this.seat.code }),
          next: this.seat.identity ? undefined : startAfresh,
        });
      }
    }
  }

  /** @param {import("./types.js").PageEvent} event */
  #sendOnce(event) {
    if (!this.outbox.unsent.length) this.outbox.add(event);
  }

  /**
   * @param {import("./types.js").Trial} trial
   * @param {string} reason
   */
  #interrupt(trial, reason) {
    this.#interrupted = true;
    this.#run?.hide();
    const resume = () => {
      this.#interrupted = false;
      this.#showSet();
    };
    if (reason === "demonstrate") {
      showInstructions(trial.instructions, resume);
      return;
    }
    const next = stepButton("next_person", startAfresh, { kind: "plain", keys: [] });
    showCard("paused", {
      title: say("paused"),
      icon: "pause",
      body: [text("p", "muted", say("your_code", { code: this.seat.code }))],
      buttons: [this.seat.identity ? null : next, go(resume)],
    });
  }

  /** A hidden page may be thrown away with no further warning. */
  #hide() {
    this.#run?.hide();
    this.outbox.sendOnLeaving();
  }

  /** @param {unknown} error */
  #fail(error) {
    this.#end(() => showFailure(error));
    if (error instanceof Rejected && error.status === NO_SUCH_PERSON) this.seat.forget();
  }

  /** @param {() => void} explain */
  #end(explain) {
    this.outbox.close();
    this.#run?.close();
    this.#run = null;
    explain();
  }
}

/** @param {unknown} error */
export function showFailure(error) {
  /** @type {Record<number, string>} */
  const causes = { [NO_SUCH_PERSON]: "withdrawn", [NO_SUCH_LINK]: "bad_link" };
  const cause = error instanceof Rejected && causes[error.status];
  showCard("stopped", {
    title: say("stopped"),
    icon: "warning",
    body: [text("p", "", cause ? say(cause) : String(error))],
    buttons: [cause ? null : stepButton("try_again", () => location.reload())],
  });
}

function showOtherTab() {
  const here = stepButton("use_here", () => location.reload());
  showCard("other_tab", { title: say("other_tab"), icon: "pause", buttons: [here] });
}

/**
 * A child gets a film, and any text is for an adult to read aloud.
 * @param {import("./types.js").Instructions} instructions
 * @param {() => void} then
 */
function showInstructions({ html, film }, then) {
  showCard("instructions", {
    title: film ? "" : say("instructions"),
    body: [film && filmOf(film), html ? prose(html) : null],
    buttons: [go(then)],
  });
}

/** @param {() => void} action */
function go(action) {
  return stepButton("next", action, { icon: "play" });
}
