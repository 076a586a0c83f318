/** What this browser remembers of a person: their token, their clock, and what is not yet saved. */

const PREFIX = `lassolab${location.pathname}`;
const THIS_TAB = randomText();

/** Where a browser forbids storage, a reload still finds the person, by the tab's history. */
const storage = (() => {
  try {
    return window.localStorage;
  } catch {
    return null;
  }
})();

export class Seat {
  token = randomText();
  /** Stands for their platform id or personal link. In a classroom it is empty. */
  identity = "";
  /** Empty until they are enrolled. */
  code = "";
  finished = false;
  activeAt = Date.now();
  /** Only one tab works for a person at a time: the last to claim them. */
  tab = "";
  /** Seconds used, which the server may not have heard of yet. */
  clock = { trial: -1, elapsed: 0 };
  /** @type {import("./types.js").PageEvent[]} */
  unsent = [];

  /** @param {Partial<Seat>} fields */
  constructor(fields) {
    Object.assign(this, fields);
  }

  /** Everyone who has used this link in this browser, the latest first. */
  static all() {
    return Object.entries(storage ?? {})
      .filter(([key]) => key.startsWith(PREFIX))
      .map(([, text]) => new Seat(JSON.parse(text)))
      .sort((one, other) => other.activeAt - one.activeAt);
  }

  /** Whoever was on this very page, if it has been reloaded or gone back to. */
  static ofThisPage() {
    if (!history.state?.token) return undefined;
    const known = Seat.all().find((seat) => seat.token === history.state.token);
    return storage ? known : new Seat(history.state);
  }

  /**
   * Whoever has come to this browser by a platform id or a personal link.
   * @param {string} identity
   */
  static of(identity) {
    return identity ? Seat.all().find((seat) => seat.identity === identity) : undefined;
  }

  /** Whether someone else has taken part in this browser since this person last did. */
  get isFollowed() {
    const isLater = (/** @type {Seat} */ other) => other.code && other.activeAt > this.activeAt;
    return Seat.all().some((other) => other.token !== this.token && isLater(other));
  }

  /** Make this tab the one that works for this person. */
  claim() {
    // Another tab may have added to the record since it was read.
    const stored = storage?.getItem(PREFIX + this.token);
    if (stored) Object.assign(this, JSON.parse(stored));
    this.tab = THIS_TAB;
    this.save();
  }

  /** Tie this page to the person. The fragment makes opening the bare link no reload. */
  sitDown() {
    this.touch();
    history.replaceState({ token: this.token, identity: this.identity }, "", "#taking-part");
  }

  /** Drop all that belongs to an enrolled person. */
  clear() {
    const { code, finished, clock, unsent } = new Seat({});
    Object.assign(this, { code, finished, clock, unsent });
  }

  touch() {
    this.activeAt = Date.now();
    this.save();
  }

  save() {
    try {
      if (this.tab === THIS_TAB) storage?.setItem(PREFIX + this.token, JSON.stringify(this));
    } catch {
      // The storage is full. What is unsent stays in memory, and is still being sent.
    }
  }

  forget() {
    this.tab = "";
    storage?.removeItem(PREFIX + this.token);
  }

  /** @param {() => void} then Called once, when another tab has this person or the next. */
  whenDisplaced(then) {
    const check = () => {
      if (!storage || this.tab !== THIS_TAB) return;
      const { tab = THIS_TAB } = JSON.parse(storage.getItem(PREFIX + this.token) ?? "{}");
      if (tab !== THIS_TAB || this.isFollowed) {
        this.tab = "";
        then();
      }
    };
    addEventListener("storage", check);
    document.addEventListener("visibilitychange", check); // a frozen tab may have heard nothing
  }
}

/** Open the link afresh, as the next person. */
export function startAfresh() {
  location.replace(location.pathname + location.search);
}

function randomText() {
  const bytes = crypto.getRandomValues(new Uint8Array(24));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
