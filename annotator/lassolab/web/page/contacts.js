/** Telling the stroke from all else that touches the canvas, as `annotator/contacts.py` does. */

import { LOOK } from "./look.js";

/** @typedef {{x: number, y: number, seconds: number}} Sample */

/** The path of one mouse button, finger or pen, from when it went down. */
export class Contact {
  /**
   * @param {string} device
   * @param {Sample} first
   * @param {boolean} erases Whether it is a pen's other end.
   */
  constructor(device, first, erases) {
    this.device = device;
    this.erases = erases;
    this.path = [first];
    this.reach = 0; // the furthest that it has been from its start
  }

  get last() {
    return this.path[this.path.length - 1];
  }

  get isTap() {
    return this.reach < LOOK.tapReach[this.device];
  }

  /** @param {Sample} sample */
  extend({ x, y, seconds }) {
    if (x === this.last.x && y === this.last.y) return;
    if (this.path.length >= LOOK.maxVertices) {
      // The server would refuse a longer path.
      this.path = this.path.filter((_, index) => index % 2 === 0);
    }
    this.path.push({ x, y, seconds: Math.max(seconds, this.last.seconds) });
    this.reach = Math.max(this.reach, Math.hypot(x - this.path[0].x, y - this.path[0].y));
  }
}

/**
 * All that is down on the canvas. At most one of them, the leader, is drawing.
 *
 * A wide contact is a palm. Many screens report no width, so the leader is also the contact that
 * has travelled furthest: a hand that landed first, and wobbles, gives way to the finger.
 */
export class Contacts {
  /** @type {Map<number, Contact>} */
  #down = new Map();
  /** @type {Contact | null} */
  leader = null;

  /**
   * @param {number} key The pointer's id.
   * @param {Contact} contact
   * @param {number} size How wide the contact is, in pixels.
   */
  press(key, contact, size) {
    this.drop(key);
    if (contact.device === "pen") this.cancel();
    const penIsDown = [...this.#down.values()].some((other) => other.device === "pen");
    if (size < LOOK.palmSize && !penIsDown) this.#down.set(key, contact);
  }

  /**
   * @param {number} key
   * @param {Sample} sample
   * @param {number} size
   */
  move(key, sample, size) {
    const contact = this.#down.get(key);
    if (!contact) return;
    if (size >= LOOK.palmSize && contact.reach < LOOK.sureReach) {
      this.drop(key); // a palm spreads as it lands
      return;
    }
    contact.extend(sample);
    const leaderReach = this.leader?.reach ?? 0;
    if (!contact.isTap && leaderReach < Math.min(contact.reach, LOOK.sureReach)) {
      this.leader = contact;
    }
  }

  /**
   * Return the contact if it was the stroke, or a tap while nothing was drawing.
   * @param {number} key
   */
  release(key) {
    const contact = this.#down.get(key);
    const leader = this.leader;
    this.drop(key);
    if (!leader) return contact?.isTap ? contact : null;
    if (contact !== leader) return null;
    this.cancel(); // whatever is still down was resting, however it slides as it lifts
    return contact;
  }

  /** Forget all that is down, until it is lifted and comes down again. */
  cancel() {
    this.#down.clear();
    this.leader = null;
  }

  /** @param {number} key */
  drop(key) {
    if (this.#down.get(key) === this.leader) this.leader = null;
    this.#down.delete(key);
  }
}
