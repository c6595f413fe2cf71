// The form's three lists. An item keeps its row for life, so drawing never disturbs a field that is being typed in.

import { change } from "./change.js";
import { copy, edited, on } from "./copy.js";
import { LISTS, add, likelyGaps, uncovered } from "./items.js";
import { byId, fromTemplate } from "./page.js";

const rows = new WeakMap(), items = new WeakMap();

// The last row of a list is no item until something is typed in it.
const blanks = Object.fromEntries(LISTS.map((part) => [part, { text: "" }]));

export const itemAt = (element) => items.get(element.closest?.(".entry"));
export const fieldOf = (item) => rowOf(item).querySelector("textarea");
export const isBlank = (item) => Object.values(blanks).includes(item);
export const blankOf = (part) => blanks[part];

function rowOf(item) {
  if (!rows.has(item)) {
    rows.set(item, fromTemplate("entry"));
    items.set(rows.get(item), item);
  }
  return rows.get(item);
}

const tag = (id) => Object.assign(document.createElement("span"), { className: "tag", textContent: id });

function drawItem(item, { verb = "" }, open) {
  const row = rowOf(item), field = fieldOf(item), links = row.querySelector(".links");
  row.dataset.id = row.querySelector(".number").textContent = field.ariaLabel = item.id;
  row.classList.remove("blank");
  row.querySelector(".handle").ariaLabel = `Move or remove ${item.id}`;
  row.querySelector(".uncovered").hidden = !open.includes(item.id);
  field.placeholder = "";
  if (field.value !== item.text) field.value = item.text;
  links.hidden = !verb;
  links.ariaLabel = `${item.id} ${verb.toLowerCase()} ${item.gaps.join(", ") || "no gap"}`;
  links.firstElementChild.textContent = item.gaps.length ? verb : `${verb} no gap`;
  links.lastElementChild.replaceChildren(...item.gaps.slice(0, 3).map(tag), item.gaps.length > 3 ? "…" : "");
}

function drawBlank(part, { add: label }, open) {
  const row = rowOf(blanks[part]), field = fieldOf(blanks[part]);
  row.classList.add("blank");
  row.querySelector(".handle").ariaHidden = "true";
  field.ariaLabel = label;
  field.placeholder = part !== "gaps" && open.length ? `${label} for ${open[0]}` : label;
}

function draw() {
  const { form } = copy, focused = document.activeElement;
  if (!form) return;
  const open = uncovered(form);
  for (const part of LISTS) {
    const list = byId(part), wanted = [...form[part], blanks[part]].map(rowOf);
    for (const item of form[part]) drawItem(item, list.dataset, form.fixes.length ? open : []);
    drawBlank(part, list.dataset, open);
    for (const row of [...list.children]) if (!wanted.includes(row)) row.remove();
    wanted.forEach((row, index) => list.children[index] === row || list.insertBefore(row, list.children[index]));
  }
  if (focused !== document.activeElement) focused.focus();
}

byId("form").addEventListener("input", ({ target }) => {
  const item = itemAt(target);
  if (!item) return;
  item.text = target.value;
  if (!isBlank(item)) return edited({ source: null });
  const part = target.closest("ol").id;
  blanks[part] = { text: "" };
  rowOf(item).querySelector(".handle").ariaHidden = null;
  change((form) => add(form, part, Object.assign(item, { gaps: likelyGaps(form, part) })));
});

on("shape", draw);
