/** Talking to the server. Every request may be repeated, so each is tried until it is answered. */

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 4000;
const TIMEOUT_MS = 20_000;
const LATE_MS = 2000;
const REQUEST_TIMEOUT = 408;
const TOO_MANY_REQUESTS = 429;
const SERVER_FAULT = 500;
const UNAVAILABLE = 503;
/** @type {Record<number, string>} */
const DELAYS = {
  [TOO_MANY_REQUESTS]: "busy",
  [SERVER_FAULT]: "save_failed",
  [UNAVAILABLE]: "save_failed",
};

/** A request that the server will never accept. */
export class Rejected extends Error {
  /** @param {number} status */
  constructor(status) {
    super(`The server answered ${status}.`);
    this.status = status;
  }
}

/** Sends "change", whose detail is the wording key of what delays a request, or "". */
export const delays = new EventTarget();

/**
 * @param {string} path
 * @param {object} body
 * @param {string} token
 * @returns {Promise<any>}
 */
export async function post(path, body, token) {
  const late = setTimeout(() => report("saving"), LATE_MS);
  for (let wait = FIRST_WAIT_MS; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
    const { status, reply } = await attempt(path, body, token);
    clearTimeout(late);
    const isFinal = status >= 400 && status < 500;
    if (reply || (isFinal && status !== TOO_MANY_REQUESTS && status !== REQUEST_TIMEOUT)) {
      report("");
      if (reply) return reply;
      throw new Rejected(status);
    }
    report(DELAYS[status] ?? "offline");
    // A random share keeps a whole class from coming back in the same instant.
    await new Promise((resolve) => setTimeout(resolve, wait * (0.5 + Math.random() / 2)));
  }
}

/**
 * Ask once, for something that the page can do without. With no answer, the result is null.
 * @param {string} path
 * @param {object} body
 * @param {string} token
 */
export async function ask(path, body, token) {
  return (await attempt(path, body, token)).reply;
}

/**
 * Send once, in a way that outlives the page.
 * @param {string} path
 * @param {object} body
 * @param {string} token
 */
export function postOnLeaving(path, body, token) {
  fetch(path, { ...request(body, token), keepalive: true }).catch(() => {});
}

/**
 * @param {string} path
 * @param {object} body
 * @param {string} token
 */
async function attempt(path, body, token) {
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), TIMEOUT_MS);
  try {
    const response = await fetch(path, { ...request(body, token), signal: giveUp.signal });
    clearTimeout(timer); // a large set may take longer on a slow line
    const stalled = setTimeout(() => giveUp.abort(), 6 * TIMEOUT_MS);
    const reply = response.ok ? await response.json() : null;
    clearTimeout(stalled);
    return { status: response.status, reply };
  } catch {
    return { status: 0, reply: null };
  }
}

/**
 * @param {object} body
 * @param {string} token
 */
function request(body, token) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token}` };
  return { method: "POST", headers, body: JSON.stringify(body) };
}

/** @param {string} wording */
function report(wording) {
  delays.dispatchEvent(new CustomEvent("change", { detail: wording }));
}
