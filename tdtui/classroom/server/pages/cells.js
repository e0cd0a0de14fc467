// The class's output as rows of cells. The class only places the cursor, clears and sets colours,
// so this knows nothing else of terminals.

const PIECES = /\x1b\[([0-?]*)[ -/]*([@-~])|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b.|([^\x1b]+)/gsu;
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\p{Emoji_Presentation}]/u;
const FLAGS = { 1: "bold", 4: "underline", 7: "reverse" };
const UNFLAGS = { 22: "bold", 24: "underline", 27: "reverse" };
export const PLAIN = { fg: "#e3e8f0", bg: "#0f131a" };

function inkAfter(ink, parameters) {
  const codes = parameters.split(";").map(Number);
  ink = { ...ink };
  while (codes.length) {
    const code = codes.shift();
    const side = code < 40 ? "fg" : "bg";
    if (code === 0) ink = { ...PLAIN };
    else if (code in FLAGS) ink[FLAGS[code]] = true;
    else if (code in UNFLAGS) ink[UNFLAGS[code]] = false;
    else if (code === 39 || code === 49) ink[side] = PLAIN[side];
    else if (code === 38 || code === 48) ink[side] = `rgb(${codes.splice(0, 4).slice(1)})`;
  }
  return ink;
}

export class Cells {
  rows = []; // of { text, ink }; the right half of a wide character has no text
  width = 0; // of what has been drawn, which may be less than the size that was asked for
  paper = PLAIN.bg;
  changed = new Set();
  #limit = [0, 0];
  #x = 0;
  #y = 0;
  #ink = PLAIN;

  limitTo(columns, rows) {
    this.#limit = [columns, rows];
  }

  /** Each message from the class holds whole sequences. */
  write(output) {
    for (const [, parameters, command, text] of output.matchAll(PIECES)) {
      if (text) for (const character of text) this.#put(character);
      else if (command === "m") this.#ink = inkAfter(this.#ink, parameters);
      else if (command === "J") [this.rows, this.width, this.paper] = [[], 0, this.#ink.bg];
      else if (command === "H") {
        const [row, column] = parameters.split(";");
        [this.#y, this.#x] = [(row || 1) - 1, (column || 1) - 1];
      }
    }
  }

  #put(character) {
    if (character === "\n") [this.#x, this.#y] = [0, this.#y + 1];
    if (character < " " || this.#y >= this.#limit[1]) return;
    const row = (this.rows[this.#y] ??= []);
    this.changed.add(this.#y);
    if (/\p{M}/u.test(character)) {
      if (row[this.#x - 1]) row[this.#x - 1].text += character;
      return;
    }
    for (const text of WIDE.test(character) ? [character, ""] : [character]) {
      if (this.#x < this.#limit[0]) row[this.#x++] = { text, ink: this.#ink };
    }
    this.width = Math.max(this.width, this.#x);
  }
}
