/** The queue of a person's events. One leaves it only when the server has it on disk. */

import { LOOK } from "./look.js";
import { post, postOnLeaving, Rejected } from "./server.js";

/** @typedef {import("./types.js").PageEvent} PageEvent */
/** @typedef {import("./types.js").Reply} Reply */

const MALFORMED = [400, 413];
const LEAVING_BYTES = 60_000; // browsers carry at most 64 KiB for a page that has gone

export class Outbox {
  /** The trial whose points the page holds, so that they are not sent again. */
  hasTrial = -1;
  #sending = false;
  #closed = false;
  #hasWording = false;

  /**
   * @param {import("./seat.js").Seat} seat
   * @param {(reply: Reply) => void} replied
   * @param {(error: unknown) => void} failed
   */
  constructor(seat, replied, failed) {
    this.seat = seat;
    this.replied = replied;
    this.failed = failed;
  }

  get unsent() {
    return this.seat.unsent;
  }

  /** @param {PageEvent} event */
  add(event) {
    this.unsent.push(event);
    if (event.type === "note" && event.kind !== "view") this.seat.save();
    else this.seat.touch();
    queueMicrotask(() => this.unsent.length && this.send()); // with whatever else comes now
  }

  /** Send all that waits. With nothing waiting, just ask for the person's step. */
  async send() {
    if (this.#sending || this.#closed) return;
    this.#sending = true;
    try {
      do {
        const reply = await this.#post(this.#firstEvents(LOOK.maxRequestBytes - 1000));
        if (this.#closed) return;
        this.#hasWording = true;
        this.#settle(reply);
        this.replied(reply);
      } while (this.unsent.length);
    } catch (error) {
      if (!this.#closed) this.failed(error);
    } finally {
      this.#sending = false;
    }
  }

  /** A last try as the page goes. The events stay queued, in case it fails. */
  sendOnLeaving() {
    const events = this.#firstEvents(LEAVING_BYTES);
    if (events.length && !this.#closed) {
      const body = { events, has_trial: this.hasTrial, has_wording: true };
      postOnLeaving("api/events", body, this.seat.token);
    }
  }

  close() {
    this.#closed = true;
  }

  /**
   * A malformed event is found and counted as refused, or it would hold up all others for ever.
   * @param {PageEvent[]} events
   * @returns {Promise<Reply>}
   */
  async #post(events) {
    const body = { events, has_trial: this.hasTrial, has_wording: this.#hasWording };
    try {
      return await post("api/events", body, this.seat.token);
    } catch (error) {
      const isMalformed = error instanceof Rejected && MALFORMED.includes(error.status);
      if (!isMalformed || !events.length) throw error;
      if (events.length > 1) return this.#post(events.slice(0, 1));
      return { ...(await this.#post([])), problem: { kind: "refused", text: "" } };
    }
  }

  /** @param {number} bytes */
  #firstEvents(bytes) {
    let room = bytes;
    return this.unsent.slice(0, LOOK.maxEvents).filter((event) => {
      room -= JSON.stringify(event).length * (event.type === "answers" ? 3 : 1);
      return room >= 0 || event === this.unsent[0];
    });
  }

  /** @param {Reply} reply */
  #settle({ accepted, problem }) {
    this.unsent.splice(0, accepted);
    if (problem?.kind === "conflict") {
      this.unsent.length = 0; // they were made for a picture that another device has changed
    } else if (problem) {
      const refused = this.unsent.shift();
      for (const event of this.unsent) {
        const closesGap = refused?.type === "act" && event.trial === refused.trial;
        if (closesGap && event.number !== undefined) event.number -= 1;
      }
    }
    this.seat.save();
  }
}
