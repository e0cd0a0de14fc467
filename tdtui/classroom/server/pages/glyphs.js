// Lines, blocks and braille are drawn, since a phone's fonts lack them or leave gaps between them.

// The weight of each arm: up, right, down, left.
const ARMS = {
  "─": "0101", "│": "1010", "┌": "0110", "┐": "0011", "└": "1100", "┘": "1001", "├": "1110",
  "┤": "1011", "┬": "0111", "┴": "1101", "┼": "1111", "━": "0202", "┃": "2020", "╋": "2222",
  "┏": "0220", "┓": "0022", "┗": "2200", "┛": "2002",
};
// Which way a round corner opens, across and down.
const CORNERS = { "╭": [1, 1], "╮": [-1, 1], "╰": [1, -1], "╯": [-1, -1] };
// The filled quarters of U+2596 to U+259F: 1 and 2 above, 4 and 8 below.
const QUARTERS = [4, 8, 1, 13, 9, 7, 11, 2, 6, 14];
const BRAILLE_DOTS = [[0, 0], [0, 1], [0, 2], [1, 0], [1, 1], [1, 2], [0, 3], [1, 3]];

/** A block's rectangles, as shares of the cell: left, top, right, bottom. */
function blockParts(code) {
  if (code === 0x2580) return [[0, 0, 1, 0.5]];
  if (code <= 0x2588) return [[0, (0x2588 - code) / 8, 1, 1]];
  if (code <= 0x258f) return [[0, 0, (0x2590 - code) / 8, 1]];
  if (code === 0x2590) return [[0.5, 0, 1, 1]];
  if (code <= 0x2593) return [[0, 0, 1, 1]];
  if (code === 0x2594) return [[0, 0, 1, 1 / 8]];
  if (code === 0x2595) return [[7 / 8, 0, 1, 1]];
  return [0, 1, 2, 3]
    .filter((bit) => (QUARTERS[code - 0x2596] >> bit) & 1)
    .map((bit) => [(bit % 2) / 2, (bit >> 1) / 2, (bit % 2) / 2 + 0.5, (bit >> 1) / 2 + 0.5]);
}

/** In the pen's fill colour. False if this character is left to the font. */
export function drawGlyph(pen, character, x, y, width, height) {
  const code = character.codePointAt(0);
  const thin = Math.max(1, Math.round(width / 9));
  const [midX, midY] = [x + ((width - thin) >> 1), y + ((height - thin) >> 1)];
  const box = (left, top, right, bottom) => {
    [left, top, right, bottom] = [left, top, right, bottom].map(Math.round);
    pen.fillRect(left, top, Math.max(1, right - left), Math.max(1, bottom - top));
  };
  if (character in ARMS) {
    [...ARMS[character]].map(Number).forEach((weight, arm) => {
      const extra = ((weight - 1) * thin) / 2;
      const sides = [midY - extra, midX + thin + extra, midY + thin + extra, midX - extra];
      sides[arm] = [y, x + width, y + height, x][arm];
      if (weight) box(sides[3], sides[0], sides[1], sides[2]);
    });
  } else if (character in CORNERS) {
    const [across, down] = CORNERS[character];
    const [centreX, centreY, end] = [midX + thin / 2, midY + thin / 2, across > 0 ? x + width : x];
    Object.assign(pen, { strokeStyle: pen.fillStyle, lineWidth: thin });
    pen.beginPath();
    pen.moveTo(centreX, down > 0 ? y + height : y);
    pen.arcTo(centreX, centreY, end, centreY, (width - thin) >> 1);
    pen.lineTo(end, centreY);
    pen.stroke();
  } else if (code >= 0x2580 && code <= 0x259f) {
    if (code >= 0x2591 && code <= 0x2593) pen.globalAlpha = (code - 0x2590) / 4;
    for (const [left, top, right, bottom] of blockParts(code)) {
      box(x + left * width, y + top * height, x + right * width, y + bottom * height);
    }
    pen.globalAlpha = 1;
  } else if (code >= 0x2800 && code <= 0x28ff) {
    BRAILLE_DOTS.forEach(([column, row], bit) => {
      const [left, top] = [x + (column / 2 + 0.1) * width, y + (row / 4 + 0.05) * height];
      if ((code >> bit) & 1) box(left, top, left + 0.3 * width, top + 0.15 * height);
    });
  } else {
    return false;
  }
  return true;
}
