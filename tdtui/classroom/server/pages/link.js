// The connection to the class. Once it has joined, it reconnects by itself.

const QUIET = 3000; // milliseconds without a message, after which the server is asked for one
const PATIENCE = 5000; // for its reply
const RETRIES = [300, 1000, 2000, 4000];

export class Link {
  #socket = null;
  #attempt = 0; // only the latest may open a socket
  #failures = 0;
  #timer = 0;
  #who = null;

  /** `page` has size(), output(bytes), message(kind, content), lost() and refused(). */
  constructor(page) {
    this.page = page;
    addEventListener("online", () => this.retry());
    addEventListener("offline", () => this.#socket && this.#probe());
    addEventListener("pagehide", () => this.#drop());
    addEventListener("pageshow", ({ persisted }) => persisted && this.retry());
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden) this.#socket ? this.#probe() : this.retry();
    });
  }

  /** `who` has a name and a class code, and is given the personal code when the server sends it. */
  open(who) {
    [this.#who, this.#failures] = [who, 0];
    this.retry();
  }

  close() {
    this.#who = null;
    this.#drop();
  }

  /** False if there is no connection. */
  send(...message) {
    const open = this.#socket?.readyState === WebSocket.OPEN;
    if (open) this.#socket.send(JSON.stringify(message));
    return open;
  }

  async retry() {
    if (!this.#who || this.#socket) return;
    this.#drop();
    const attempt = this.#attempt;
    const { name, code, classCode } = this.#who;
    try {
      // A class that has been started again no longer knows the personal code.
      const ticket = (await this.#ticket(name, code)) ?? (await this.#ticket(name, classCode));
      if (attempt !== this.#attempt) return;
      if (ticket) return this.#connect(ticket);
      this.close();
      this.page.refused();
    } catch {
      if (attempt === this.#attempt) this.#lost();
    }
  }

  async #ticket(name, code) {
    if (!code) return null;
    const response = await fetch("join", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ name, code }),
      signal: AbortSignal.timeout?.(2 * PATIENCE),
    });
    return (await response.json()).ticket;
  }

  #connect(ticket) {
    const [width, height] = this.page.size();
    const address = new URL(`terminal/${ticket}?width=${width}&height=${height}`, location.href);
    this.#socket = Object.assign(new WebSocket(address.href.replace(/^http/, "ws")), {
      binaryType: "arraybuffer",
      onclose: () => this.#lost(),
      onmessage: ({ data }) => {
        this.#failures = 0;
        this.#after(QUIET, () => this.#probe());
        if (typeof data === "string") this.page.message(...JSON.parse(data));
        else this.page.output(data);
      },
    });
    this.#after(2 * PATIENCE, () => this.#lost());
  }

  #after(milliseconds, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, milliseconds);
  }

  #probe() {
    this.send("ping");
    this.#after(PATIENCE, () => this.#lost());
  }

  #drop() {
    clearTimeout(this.#timer);
    this.#attempt += 1;
    if (this.#socket) Object.assign(this.#socket, { onclose: null, onmessage: null }).close();
    this.#socket = null;
  }

  #lost() {
    this.#drop();
    // At random, so that a whole class does not come back in the same instant.
    const wait = RETRIES[Math.min(this.#failures++, RETRIES.length - 1)] * (0.5 + Math.random());
    this.#after(wait, () => this.retry());
    this.page.lost();
  }
}
