/** The pages that ask for something: a group, or the protocol's questions. */

import { button } from "./buttons.js";
import { showCard, stepButton, text } from "./cards.js";
import { element } from "./dom.js";
import { LOOK } from "./look.js";
import { say } from "./shell.js";

/** @typedef {{input: HTMLElement, value: () => string | null}} Entry */

/**
 * All the questions on one page. The server judges the answers: see `showError`.
 * @param {string} name
 * @param {import("./types.js").Question[]} questions
 * @param {(answers: Record<string, string>) => void} done
 */
export function showQuestions(name, questions, done) {
  const answer = (/** @type {number} */ index) => entries[index].value() ?? "";
  const submit = () => done(Object.fromEntries(questions.map((q, i) => [q.name, answer(i)])));
  const next = stepButton("next", submit, { icon: "next" });
  const check = () => {
    next.disabled = questions.some((question, index) => question.required && !answer(index));
  };
  const entries = questions.map((question) =>
    question.choices.length
      ? choices(new Map(question.choices.map((choice) => [choice, choice])), check)
      : textEntry(question, check),
  );
  const fields = questions.map(({ text, required }, index) =>
    field(required ? text : `${text} ${say("optional")}`, entries[index].input),
  );
  showCard(name, { title: say(name), body: [...fields, errorLine()], buttons: [next] });
  check();
}

/**
 * The first page. A group is never assumed, as it decides what the person is asked.
 * @param {string[]} groups
 * @param {(group: string | null) => void} start
 */
export function showWelcome(groups, start) {
  const captions = new Map(groups.map((group) => [group, group || say("no_group")]));
  const chosen = groups.length ? choices(captions, () => showError("")) : null;
  const go = () => {
    if (chosen?.value() === null) showError(say("choose_group"));
    else start(chosen?.value() ?? null);
  };
  showCard("welcome", {
    title: say("welcome"),
    icon: "lasso",
    body: chosen ? [field(say("group"), chosen.input), errorLine()] : [],
    buttons: [stepButton("start", go, { icon: "play" })],
  });
}

/**
 * Say what is wrong, and keep what has been entered.
 * @param {string} message
 */
export function showError(message) {
  const line = document.querySelector(".error");
  if (line) line.textContent = message;
  line?.scrollIntoView({ block: "nearest" });
}

function errorLine() {
  return Object.assign(text("p", "error", ""), { role: "alert" });
}

/**
 * @param {string} caption
 * @param {HTMLElement} input
 */
function field(caption, input) {
  input.setAttribute("aria-label", caption);
  return element("div", "field", text("p", "strong", caption), input);
}

/**
 * Big buttons, of which one can be chosen. Choosing it again takes the choice back.
 * @param {Map<string, string>} captions By value.
 * @param {() => void} changed
 * @returns {Entry}
 */
function choices(captions, changed) {
  /** @type {string | null} */
  let chosen = null;
  const buttons = [...captions].map(([value, caption]) => {
    const made = button(caption, () => {
      chosen = chosen === value ? null : value;
      for (const other of buttons) {
        other.setAttribute("aria-pressed", String(other === made && chosen !== null));
      }
      changed();
    });
    return made;
  });
  const input = Object.assign(element("div", "choices", ...buttons), { role: "group" });
  return { input, value: () => chosen };
}

/**
 * @param {import("./types.js").Question} question
 * @param {() => void} changed
 * @returns {Entry}
 */
function textEntry({ range, negative }, changed) {
  const input = element("input");
  // Nothing that one person types may be offered to the next.
  Object.assign(input, { autocomplete: "off", dir: "auto", maxLength: LOOK.maxAnswerLength });
  input.placeholder = range;
  if (range && !negative) input.inputMode = "decimal"; // that keypad has no minus
  input.addEventListener("input", changed);
  return { input, value: () => input.value.trim() };
}
