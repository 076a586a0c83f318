/** Finds out who has opened the page, and hands them to admission or to their sitting. */

import { admit, askAdmission } from "./admission.js";
import { button } from "./buttons.js";
import { showCard, stepButton, text } from "./cards.js";
import { Outbox } from "./outbox.js";
import { showWelcome } from "./questions.js";
import { Seat } from "./seat.js";
import { say } from "./shell.js";
import { Sitting, showFailure } from "./sitting.js";

/** After this long, whoever reloads a shared tablet may be someone else. */
const SAME_PERSON_MS = 5 * 60_000;

async function start() {
  const here = Seat.ofThisPage();
  const newcomer = new Seat({});
  const waiting = Seat.all().filter((seat) => seat.unsent.length && seat.token !== here?.token);
  await Promise.all(waiting.map(saveLeftovers));

  let admission = await askAdmission((here ?? newcomer).token);
  newcomer.identity = admission.identity;
  let seat = newcomer;
  if (newcomer.identity) {
    if (here?.code && here.isFollowed && !(await askIfBack(here.code))) {
      return location.replace(location.pathname); // the rest of the link was someone else's
    }
    seat = here ?? Seat.of(newcomer.identity) ?? newcomer;
    seat.token = admission.token || seat.token; // a personal link is its own token
    const isNewDevice = seat === newcomer && admission.step.name === "enrolled";
    if (isNewDevice) await new Promise((resolve) => showWelcome([], resolve));
  } else if (here && isStillHere(here)) {
    seat = here;
  } else {
    const last = Seat.all().find((known) => known.code && !known.identity);
    const earlier = here?.code && !here.finished ? here : last;
    if (earlier && !earlier.finished && (await askIfBack(earlier.code))) seat = earlier;
  }
  if (seat.token !== (here ?? newcomer).token) admission = await askAdmission(seat.token);
  await admit(seat, admission);
  new Sitting(seat);
}

/**
 * Whether a page that is reloaded, or gone back to, can be trusted to have the same person.
 * @param {Seat} here
 */
function isStillHere(here) {
  return !here.isFollowed && Date.now() - here.activeAt < SAME_PERSON_MS;
}

/**
 * Send what an earlier page could not, before anyone else takes this browser over.
 * @param {Seat} seat
 */
function saveLeftovers(seat) {
  seat.claim();
  return new Outbox(seat, ignore, ignore).send();
}

function ignore() {}

/**
 * No key answers yes, as the next child must not stumble into the last one's work.
 * @param {string} code
 * @returns {Promise<boolean>}
 */
function askIfBack(code) {
  return new Promise((resolve) => {
    showCard("welcome_back", {
      title: say("welcome_back"),
      icon: "lasso",
      body: [text("p", "", say("code_known", { code }))],
      buttons: [
        button(say("resume", { code }), () => resolve(true), { movesOn: true }),
        stepButton("next_person", () => resolve(false), { keys: [] }),
      ],
    });
  });
}

// A page that the browser kept alive for the back button holds a stale picture.
addEventListener("pageshow", (event) => event.persisted && location.reload());
start().catch(showFailure);
