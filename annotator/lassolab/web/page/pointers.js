/** Turns what a mouse, finger or pen does on the plot into strokes, taps and drags. */

import { contactSize, releaseButtons } from "./buttons.js";
import { Contact, Contacts } from "./contacts.js";

const TIP = 1;
const BARREL = 2;
const ERASER = 32;

/**
 * @typedef {object} Listener
 * @property {(contact: Contact) => void} began
 * @property {(contact: Contact) => void} grew
 * @property {() => void} dropped
 * @property {(contact: Contact) => void} ended
 * @property {(contact: Contact) => void} tapped
 */

export class Pointers {
  /** Whether a drag moves the picture instead of drawing. */
  panning = false;
  /** Whether drags and taps are ignored. */
  locked = false;
  #contacts = new Contacts();
  /** @type {Contact | null} */
  #followed = null;
  /** @type {{x: number, y: number} | null} Where the picture is being held. */
  #grip = null;

  /**
   * @param {import("./plot.js").Plot} plot
   * @param {Listener} listener
   */
  constructor(plot, listener) {
    this.plot = plot;
    this.listener = listener;
    const surface = plot.element;
    surface.addEventListener("pointerdown", (event) => this.#press(event));
    surface.addEventListener("pointermove", (event) => this.#move(event));
    surface.addEventListener("pointerup", (event) => this.#release(event));
    surface.addEventListener("pointercancel", (event) => {
      this.#contacts.drop(event.pointerId);
      this.#follow();
    });
    // Safari would otherwise take a second quick stroke for a double tap, and drop it.
    surface.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
    plot.addEventListener("resized", () => this.cancel());
  }

  get drawing() {
    return this.#followed !== null && !this.panning;
  }

  /** Drop an unfinished stroke. Closing it would make a cluster that nobody meant. */
  cancel() {
    this.#contacts.cancel();
    this.#follow();
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (!(event.target instanceof HTMLCanvasElement)) return;
    this.plot.element.setPointerCapture(event.pointerId);
    const sample = this.#sample(event);
    if (event.pointerType === "mouse" && event.button !== 0) {
      this.#grip = sample; // the other buttons move the picture
    } else if (!this.locked) {
      const device = ["pen", "touch"].includes(event.pointerType) ? event.pointerType : "mouse";
      const contact = new Contact(device, sample, Boolean(event.buttons & ERASER));
      this.#contacts.press(event.pointerId, contact, contactSize(event));
      this.#follow();
    }
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const holding = event.pointerType === "pen" ? TIP | BARREL | ERASER : TIP;
    if (this.#grip && !this.#followed && event.buttons) {
      this.#drag(this.#sample(event));
    } else if (event.pointerType !== "touch" && !(event.buttons & holding)) {
      this.#release(event); // which makes up for a release that was lost
    } else {
      // Only a page from HTTPS or this computer is given the moves between frames.
      const moves = event.getCoalescedEvents?.() ?? [];
      for (const move of moves.length ? moves : [event]) {
        this.#contacts.move(event.pointerId, this.#sample(move), contactSize(event));
      }
      this.#follow();
    }
  }

  /** @param {PointerEvent} event */
  #release(event) {
    this.#contacts.move(event.pointerId, this.#sample(event), contactSize(event));
    this.#follow();
    const contact = this.#contacts.release(event.pointerId);
    if (!this.#contacts.leader) this.#grip = null;
    if (!contact) return;
    this.#followed = null;
    if (contact.isTap) {
      this.listener.tapped(contact);
    } else if (!this.panning) {
      releaseButtons();
      this.listener.ended(contact);
    }
  }

  /** Show the path of whichever contact is drawing now. */
  #follow() {
    const leader = this.#contacts.leader;
    if (leader !== this.#followed) {
      this.#followed = leader;
      this.#grip = leader && this.panning ? leader.path[0] : null;
      this.listener.dropped();
      if (leader && !this.panning) {
        releaseButtons();
        this.listener.began(leader);
      }
    }
    if (leader && this.panning) this.#drag(leader.last);
    else if (leader) this.listener.grew(leader);
  }

  /** @param {{x: number, y: number}} to */
  #drag(to) {
    const from = this.#grip ?? to;
    this.#grip = to;
    this.plot.moveTo(this.plot.view.panned(to.x - from.x, to.y - from.y));
  }

  /** @param {PointerEvent} event */
  #sample({ clientX, clientY, timeStamp }) {
    const { left, top } = this.plot.element.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top, seconds: timeStamp / 1000 };
  }
}
