// Buttons, the answer field, the keyboard and the pointer.

const KEYS = {
  Enter: "\r", Escape: "\x1b", Backspace: "\x7f", Tab: "\t", Delete: "\x1b[3~", F1: "\x1bOP",
  ArrowUp: "\x1b[A", ArrowDown: "\x1b[B", ArrowRight: "\x1b[C", ArrowLeft: "\x1b[D",
  Home: "\x1b[H", End: "\x1b[F", PageUp: "\x1b[5~", PageDown: "\x1b[6~",
};
const FEW_BUTTONS = 4; // that always fit in a row
const SCROLL_PIXELS = 50; // of a wheel or a swipe, for one notch
const hasKeyboard = matchMedia("(hover: hover) and (pointer: fine)");
const element = (id) => document.getElementById(id);
const pasted = (text) => `\x1b[200~${text.slice(0, 200).replace(/\p{Cc}/gu, " ")}\x1b[201~`;

export class Controls {
  #state = { buttons: [], choices: [] };
  #field = element("answer").elements.answer;
  #scrolled = 0;
  #sent = null; // stays in the field until the class has replied, in case the link is down

  constructor(link, screen) {
    Object.assign(this, { link, screen });
    element("answer").addEventListener("submit", (event) => this.#submit(event));
    // A phone's number pad may have no minus. The field keeps the focus, or the pad would close.
    element("sign").addEventListener("pointerdown", (event) => event.preventDefault());
    element("sign").addEventListener("click", () => {
      const text = this.#field.value;
      this.#field.value = /^[-−]/.test(text) ? text.slice(1) : `-${text}`;
      this.#field.focus();
    });
    element("more").addEventListener("click", ({ detail, target }) => {
      this.#showAll(target.ariaExpanded !== "true");
      if (detail) target.blur();
    });
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("paste", (event) => this.#paste(event));
    this.#followPointer(screen.area);
  }

  show(state, name) {
    const before = this.#state;
    this.#state = state;
    if (state.message && this.#field.value === this.#sent) this.#field.value = "";
    element("class").classList.toggle("in-copy", state.inCopy);
    const code = state.code && ` Personal code: ${state.code}`;
    const usual = state.inCopy ? `Your own copy.${code}` : `Watching as ${name}.${code}`;
    const asking = !state.inCopy && (state.field || state.choices.length) && "Your answer:";
    element("message").textContent = state.message || asking || usual;
    element("message").className = state.message || asking ? state.tone : "";

    element("answer").hidden = !state.field;
    element("sign").hidden = state.field !== "number";
    this.#field.inputMode = state.field === "number" ? "decimal" : "text";
    this.#field.placeholder = state.field === "number" ? "A number" : "Type here";
    if (state.field !== before.field) {
      this.#field.value = "";
      if (state.field && !state.inCopy && hasKeyboard.matches) this.#field.focus();
      else this.#field.blur();
    }
    const choices = state.choices.map((choice, index) => ({
      label: choice,
      key: index > 8 ? "" : String(index + 1),
      message: ["keys", `${pasted(String(index + 1))}\r`],
    }));
    const widest = Math.max(4, ...state.choices.map((choice) => choice.length));
    element("choices").style.setProperty("--widest", `${widest + 2}ch`);
    this.#fill("choices", choices);
    this.#fill("buttons", state.buttons);
    this.#fill("class-buttons", state.classButtons);
    element("more").hidden = state.buttons.length <= FEW_BUTTONS;
    if (element("more").hidden) this.#showAll(false);
  }

  /** The buttons that do not fit in their row open out over the picture. */
  #showAll(all) {
    Object.assign(element("more"), { ariaExpanded: all, textContent: all ? "fewer" : "more" });
    element("keys").classList.toggle("all", all);
    element("buttons").scrollTo(0, 0);
  }

  /** Buttons are kept where they can be, so that one that has the focus or a finger on it stays. */
  #fill(id, wanted) {
    const row = element(id);
    const labels = JSON.stringify(wanted);
    if (row.dataset.labels === labels) return;
    if (row.children.length !== wanted.length) row.scrollLeft = 0;
    row.dataset.labels = labels;
    while (row.children.length > wanted.length) row.lastChild.remove();
    wanted.forEach(({ label, key, message }, index) => {
      const button = row.children[index] ?? row.appendChild(document.createElement("button"));
      const hint = Object.assign(document.createElement("kbd"), { textContent: key, hidden: !key });
      button.replaceChildren(hint, label);
      button.ariaLabel = label;
      button.onclick = ({ detail }) => {
        this.link.send(...message);
        if (element("more").ariaExpanded === "true") this.#showAll(false);
        if (detail) button.blur(); // after a click, space belongs to the simulator again
      };
    });
  }

  #submit(event) {
    event.preventDefault();
    const text = this.#field.value.trim();
    this.link.send("keys", `${text && pasted(text)}\r`);
    this.#sent = this.#field.value;
    if (this.#state.inCopy) this.#field.value = "";
    if (!hasKeyboard.matches) this.#field.blur();
  }

  get #active() {
    return !element("class").hidden && element("banner").hidden;
  }

  get #fieldInUse() {
    return element("answer").offsetParent !== null && !this.#state.inCopy;
  }

  #keyDown(event) {
    const { key, target } = event;
    const shortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
    if (!this.#active || shortcut) return; // so that copying and reloading work as anywhere else
    if (target === this.#field && !["ArrowUp", "ArrowDown"].includes(key)) return;
    if (target instanceof HTMLButtonElement && (key === "Enter" || key === " ")) return;
    if (key === "Tab" && (event.shiftKey || !this.#state.buttons.some((b) => b.key === "tab"))) return;
    if (this.#fieldInUse && /^[-\d.,]$/.test(key)) return this.#field.focus();
    const keys = KEYS[key] ?? ([...key].length === 1 ? key : "");
    if (!keys) return;
    event.preventDefault();
    const choice = !this.#state.inCopy && /^[1-9]$/.test(key) && element("choices").children[key - 1];
    if (choice) choice.click();
    else this.link.send("keys", keys);
  }

  #paste(event) {
    if (!this.#active || event.target === this.#field) return;
    const text = event.clipboardData.getData("text").trim();
    event.preventDefault();
    if (!this.#fieldInUse) return this.link.send("keys", pasted(text));
    this.#field.value = text;
    this.#field.focus();
  }

  #followPointer(area) {
    const mouse = (button, event, end) => `\x1b[<${button};${this.screen.cellAt(event).join(";")}${end}`;
    const scroll = (pixels, event) => {
      this.#scrolled += pixels;
      if (Math.abs(this.#scrolled) < SCROLL_PIXELS) return;
      this.link.send("keys", mouse(this.#scrolled < 0 ? 64 : 65, event, "M"));
      this.#scrolled = 0;
    };
    area.addEventListener("click", (event) => {
      if (this.#state.inCopy && getSelection().isCollapsed) {
        this.link.send("keys", mouse(0, event, "M") + mouse(0, event, "m"));
      }
    });
    area.addEventListener("wheel", (event) => scroll(event.deltaY, event), { passive: true });
    let lastY = 0;
    area.addEventListener("pointerdown", (event) => (lastY = event.clientY));
    area.addEventListener("pointermove", (event) => {
      if (event.pointerType === "touch") scroll(lastY - event.clientY, event);
      lastY = event.clientY;
    });
  }
}
