// Draws the tree of sizes in #sizes. Names come from the file, so they only ever
// become text, never markup.
"use strict";

/** @typedef {{name: string, kind: string, size: number, parts?: Part[]}} Part */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {{name: string, place: string, size: number}} Kernel */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Part} */
const root = JSON.parse(byId("sizes").textContent ?? "");

/** @param {HTMLElement} parent @param {string} tag @param {string} text */
function add(parent, tag, text) {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

/** @param {number} n */
const number = (n) => n.toLocaleString("en-US");

/** @param {number} size */
const share = (size) => `${((100 * size) / Math.max(root.size, 1)).toFixed(2)}%`;

/** @param {number} size */
function rounded(size) {
  const power = Math.min(Math.floor(Math.log10(Math.max(size, 1)) / 3), 3);
  return power === 0 ? `${size} B` : `${(size / 1000 ** power).toFixed(1)} ${" kMG"[power]}B`;
}

// The treemap.

const smallestArea = 60;
const headerHeight = 17;

/**
 * Splits a box among parts, largest first, in rows that keep the cells near square.
 * @param {Part[]} parts @param {Box} box @param {(part: Part, box: Box) => void} place
 */
function squarify(parts, box, place) {
  let { x, y, width, height } = box;
  const scale = (width * height) / parts.reduce((sum, part) => sum + part.size, 0);
  for (let start = 0, end = 0; start < parts.length; start = end) {
    const side = Math.min(width, height);
    let area = 0;
    for (let best = Infinity; end < parts.length; end++) {
      const next = area + parts[end].size * scale;
      const square = (next / side) ** 2;
      const worst = Math.max((parts[start].size * scale) / square, square / (parts[end].size * scale));
      if (worst > best) break;
      [best, area] = [worst, next];
    }
    const depth = area / side;
    const upright = width >= height;
    let at = 0;
    for (const part of parts.slice(start, end)) {
      const length = (part.size * scale) / depth;
      place(part, upright ? { x, y: y + at, width: depth, height: length } : { x: x + at, y, width: length, height: depth });
      at += length;
    }
    if (upright) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
}

/**
 * Returns a node's parts, with those too small to see joined into one that can be zoomed.
 * @param {Part} node @param {Box} box @returns {Part[]}
 */
function visibleParts(node, box) {
  const parts = (node.parts ?? []).filter((part) => part.size > 0).sort((a, b) => b.size - a.size);
  const least = (node.size * smallestArea) / (box.width * box.height);
  const shown = Math.max(parts.filter((part) => part.size >= least).length, Math.ceil((box.width * box.height) / 1000));
  const rest = parts.splice(shown);
  const size = rest.reduce((sum, part) => sum + part.size, 0);
  if (size > 0) parts.push({ name: `${number(rest.length)} smaller parts`, kind: rest[0].kind, size, parts: rest });
  return parts.sort((a, b) => b.size - a.size);
}

/** @param {Part[]} path from the root to the part @param {Box} box @param {boolean} open whether to draw its parts */
function drawCell(path, box, open) {
  const part = path[path.length - 1];
  const cell = add(byId("map"), "div", box.width > 40 && box.height > 15 ? `${part.name} · ${rounded(part.size)}` : "");
  cell.className = `cell ${part.kind}${part.parts ? " zoom" : ""}`;
  cell.style.cssText = `left:${box.x}px;top:${box.y}px;width:${box.width}px;height:${box.height}px`;
  cell.title = part.name;
  cell.onmouseenter = () => (byId("detail").textContent = `${number(part.size)} bytes, ${share(part.size)}: ${part.name}`);
  if (part.parts) cell.onclick = () => drawMap(path);
  if (part.parts && open && box.width > 30 && box.height > 2.5 * headerHeight) {
    drawParts(path, { x: box.x + 2, y: box.y + headerHeight, width: box.width - 4, height: box.height - headerHeight - 2 });
  }
}

/** @param {Part[]} path @param {Box} box */
function drawParts(path, box) {
  const node = path[path.length - 1];
  const own = new Set(node.parts);
  squarify(visibleParts(node, box), box, (part, cell) => drawCell([...path, part], cell, own.has(part)));
}

/** @param {Part[]} path */
function drawMap(path) {
  byId("path").replaceChildren();
  path.forEach((part, i) => (add(byId("path"), "button", part.name).onclick = () => drawMap(path.slice(0, i + 1))));
  byId("map").replaceChildren();
  const box = { x: 0, y: 0, width: byId("map").clientWidth, height: byId("map").clientHeight };
  if (path[path.length - 1].parts) drawParts(path, box);
  else drawCell(path, box, false);
  window.onresize = () => drawMap(path);
}

// The table, which shows a page of rows at a time.

const pageRows = 200;

/** @type {Kernel[]} */
const kernels = [];
/** @type {Map<string, number>} */
const totals = new Map();
/** @type {Kernel[]} */
let matching = [];

/** @param {Part} part @param {string} place */
function collect(part, place) {
  if (part.kind === "kernel") kernels.push({ name: part.name, place: place || root.name, size: part.size });
  if (!part.parts) totals.set(part.kind, (totals.get(part.kind) ?? 0) + part.size);
  const holder = part !== root && (part.kind === "member" || part.kind === "image");
  for (const child of part.parts ?? []) collect(child, holder ? `${place} ${part.name}`.trim() : place);
}

function showMore() {
  const rows = byId("rows");
  for (const kernel of matching.slice(rows.childElementCount, rows.childElementCount + pageRows)) {
    const row = add(rows, "tr", "");
    for (const text of [kernel.name, kernel.place, number(kernel.size), share(kernel.size)]) add(row, "td", text).title = text;
  }
  byId("count").textContent = `showing ${number(rows.childElementCount)} of ${number(matching.length)}`;
  byId("more").hidden = rows.childElementCount === matching.length;
}

function drawTable() {
  const wanted = /** @type {HTMLInputElement} */ (byId("filter")).value.toLowerCase();
  matching = kernels.filter((kernel) => kernel.name.toLowerCase().includes(wanted));
  byId("rows").replaceChildren();
  showMore();
}

const headers = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("th[data-key]")]);

/** @param {HTMLElement} header */
function sortBy(header) {
  const key = /** @type {keyof Kernel} */ (header.dataset.key);
  const current = header.getAttribute("aria-sort");
  const descending = current ? current === "ascending" : key === "size";
  headers.forEach((other) => other.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  kernels.sort((a, b) => (Number(a[key] > b[key]) - Number(a[key] < b[key])) * (descending ? -1 : 1));
  drawTable();
}

collect(root, "");
document.title = byId("name").textContent = root.name;
byId("total").textContent = `${number(root.size)} bytes. Click a part to zoom in.`;
for (const [kind, size] of [...totals].sort((a, b) => b[1] - a[1])) {
  const item = add(byId("legend"), "li", "");
  add(item, "i", "").className = kind;
  item.append(`${kind} ${rounded(size)} (${share(size)})`);
}
headers.forEach((header) => (header.onclick = () => sortBy(header)));
byId("filter").oninput = drawTable;
byId("more").onclick = showMore;
sortBy(headers[2]);
drawMap([root]);
