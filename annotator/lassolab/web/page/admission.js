/** All that comes before enrolling. The page keeps the replies, and the server judges them anew. */

import { showCard, showFarewell, showTooSmall, stepButton, text } from "./cards.js";
import { prose } from "./dom.js";
import { showError, showQuestions, showWelcome } from "./questions.js";
import { Seat, startAfresh } from "./seat.js";
import { post } from "./server.js";
import { adopt, say, settings } from "./shell.js";
import { plotRoom } from "./trial_page.js";

/** @typedef {import("./types.js").Replies} Replies */
/** @typedef {import("./types.js").Admission} Admission */

/**
 * Ask the server what comes next.
 * @param {string} token
 * @param {Replies} replies
 * @returns {Promise<Admission>}
 */
export async function askAdmission(token, replies = {}) {
  const room = { width: screen.width, height: screen.height, plot_room: plotRoom() };
  /** @type {Admission} */
  const admission = await post("api/admit", { query: location.search, room, ...replies }, token);
  adopt(admission.settings);
  return admission;
}

/**
 * Lead a newcomer through, and resolve when they are enrolled.
 * @param {Seat} seat
 * @param {Admission} first
 */
export async function admit(seat, first) {
  const wasWithdrawn = Boolean(seat.code);
  let admission = first;
  /** @type {Replies} */
  let replies = {};
  /** @type {(added: Replies) => void} */
  let reply = () => {};
  while (admission.step.name !== "enrolled") {
    if (admission.error) showError(admission.error);
    else showStep(admission, replies, (added) => reply(added));
    const added = await new Promise((resolve) => {
      reply = resolve;
    });
    replies = { ...replies, ...added, protocol: admission.protocol };
    seat.token = Seat.of(seat.identity)?.token ?? seat.token; // they may have begun in another tab
    // The token is kept before it is sent, so that a lost reply cannot enrol anyone twice.
    seat.claim();
    if (wasWithdrawn) seat.clear();
    seat.sitDown();
    admission = await askAdmission(seat.token, replies);
    if (admission.protocol !== replies.protocol) replies = {};
  }
}

/**
 * @param {Admission} admission
 * @param {Replies} replies
 * @param {(added: Replies) => void} reply
 */
function showStep({ step, identity }, { agreed = [] }, reply) {
  switch (step.name) {
    case "welcome":
      return showWelcome(step.groups, (group) => reply(group === null ? {} : { group }));
    case "consent":
    case "assent": {
      // Enter agrees to nothing, as it may be left over from the page before.
      const isAssent = step.name === "assent";
      const decline = () => reply({ declined: true });
      const agree = () => reply({ agreed: [...agreed, step.name] });
      return showCard(step.name, {
        title: say(step.name),
        icon: isAssent && settings.child_mode ? "smile" : "",
        body: [prose(step.html)],
        buttons: [
          stepButton("decline", decline, {
            icon: isAssent ? "decline" : "",
            kind: "plain",
            keys: ["N"],
          }),
          stepButton("agree", agree, { icon: isAssent ? "agree" : "", keys: ["Y"] }),
        ],
      });
    }
    case "questions":
      return showQuestions("questions", step.questions, (answers) => reply({ answers }));
    case "declined": {
      const next = identity ? undefined : startAfresh;
      return showFarewell("declined", { icon: "smile", code: step.code, url: step.url, next });
    }
    case "too_small":
      return showTooSmall(() => reply({}));
    case "refused":
      return showCard("refused", { icon: "smile", body: [text("p", "", step.text)] });
  }
}
