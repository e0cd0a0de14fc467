// Paints the class's picture as large as the window allows.

import { Cells } from "./cells.js";
import { drawGlyph } from "./glyphs.js";

const FONT = 'ui-monospace, "DejaVu Sans Mono", Menlo, Consolas, monospace';
const USUAL_CELL = 10; // CSS pixels across; a cell is twice as tall
const FEWEST = [52, 20]; // columns and rows, for which the cells shrink
const MARGIN = 3; // CSS pixels on each side
const MOST = [250, 80];

export class Screen {
  #cells = new Cells();
  #decoder = new TextDecoder();
  #layout = "";
  #due = false;

  constructor(area) {
    this.area = area;
    [this.picture, this.canvas, this.text] = area.querySelectorAll("#picture, canvas, #text");
  }

  /** The columns and rows that suit the window. */
  fit() {
    const cell = Math.min(USUAL_CELL, this.#pixelsPerCell(...FEWEST) / devicePixelRatio);
    const size = [(this.area.clientWidth - 2 * MARGIN) / cell, this.area.clientHeight / 2 / cell];
    const [columns, rows] = size.map((n, side) => Math.min(MOST[side], Math.floor(n + 1e-6)) || 1);
    this.#cells.limitTo(columns, rows);
    this.#paintSoon();
    return [columns, rows];
  }

  /** Of the device's, across. Whole pixels leave no seams. */
  #pixelsPerCell(columns, rows) {
    const across = Math.min((this.area.clientWidth - 2 * MARGIN) / columns, this.area.clientHeight / 2 / rows);
    return Math.max(1, Math.floor(across * devicePixelRatio + 1e-6));
  }

  write(bytes) {
    this.#cells.write(this.#decoder.decode(bytes));
    this.#paintSoon();
  }

  /** The column and row under a pointer, from 1. */
  cellAt({ clientX, clientY }) {
    const box = this.picture.getBoundingClientRect();
    const cell = box.width / (this.#cells.width || 1);
    return [(clientX - box.left) / cell, (clientY - box.top) / cell / 2].map((n) => Math.max(1, Math.ceil(n)));
  }

  #paintSoon() {
    if (this.#due) return;
    this.#due = true;
    requestAnimationFrame(() => {
      this.#due = false;
      if (this.#cells.width) this.#paint();
    });
  }

  #paint() {
    const { rows, width, changed, paper } = this.#cells;
    const cell = this.#pixelsPerCell(width, rows.length);
    const pen = this.canvas.getContext("2d");
    const layout = [cell, width, rows.length, devicePixelRatio].join();
    if (layout !== this.#layout) {
      this.#layout = layout;
      this.#layOut(pen, cell, width, rows.length);
      rows.forEach((_, y) => changed.add(y));
    }
    this.area.style.background = paper;
    for (const y of changed) if (rows[y]) this.#paintRow(pen, rows[y], y, cell);
    changed.clear();
  }

  #layOut(pen, cell, columns, rows) {
    Object.assign(this.canvas, { width: cell * columns, height: 2 * cell * rows });
    pen.font = `100px ${FONT}`;
    this.fontSize = (100 * cell) / Math.max(58, pen.measureText("0").width);
    const css = (pixels) => `${pixels / devicePixelRatio}px`;
    Object.assign(this.picture.style, { width: css(this.canvas.width), height: css(this.canvas.height) });
    Object.assign(this.text.style, {
      font: `${css(this.fontSize)}/${css(2 * cell)} ${FONT}`,
      letterSpacing: `calc(${css(cell)} - 1ch)`,
    });
    this.text.replaceChildren(...Array.from({ length: rows }, () => document.createElement("div")));
  }

  #paintRow(pen, row, y, cell) {
    const [top, height] = [2 * cell * y, 2 * cell];
    pen.save();
    pen.beginPath();
    pen.rect(0, top, this.canvas.width, height);
    pen.clip();
    Object.assign(pen, { textAlign: "center", textBaseline: "alphabetic" });
    row.forEach(({ ink }, x) => {
      pen.fillStyle = ink.reverse ? ink.fg : ink.bg;
      pen.fillRect(x * cell, top, cell, height);
    });
    let bold = null;
    row.forEach(({ text, ink }, x) => {
      if (text === " " && !ink.underline) return;
      const width = row[x + 1]?.text === "" ? 2 * cell : cell;
      const thin = Math.max(1, Math.round(cell / 9));
      pen.fillStyle = ink.reverse ? ink.bg : ink.fg;
      if (ink.underline) pen.fillRect(x * cell, top + height - thin, cell, thin);
      if (!text.trim() || drawGlyph(pen, text, x * cell, top, cell, height)) return;
      if (bold !== Boolean(ink.bold)) {
        bold = Boolean(ink.bold);
        pen.font = `${bold ? "bold " : ""}${this.fontSize}px ${FONT}`;
      }
      pen.fillText(text, x * cell + width / 2, top + 0.76 * height, 1.15 * width);
    });
    pen.restore();
    const line = Array.from(row, (each) => each?.text ?? " ").join("").trimEnd() || " ";
    if (this.text.children[y].textContent !== line) this.text.children[y].textContent = line;
  }
}
