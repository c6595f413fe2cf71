// The form from the keyboard, and lists pasted into it.

import { change, hasRoomFor, undo } from "./change.js";
import { copy } from "./copy.js";
import { add, likelyGaps, move, partOf, remove, typedLinks } from "./items.js";
import { ARROWS, byId, focusAtEnd, onKey } from "./page.js";
import { fieldOf, isBlank, itemAt } from "./rows.js";

const MARKER = /^ ?(?:[-*+•]|\d{1,3}[.)]) +/;

const editor = byId("editor");

function neighbour(field, step) {
  const fields = [byId("title"), ...byId("form").querySelectorAll("textarea")];
  return fields[fields.indexOf(field) + step];
}

function go(field) {
  if (field) focusAtEnd(field);
  return Boolean(field);
}

function isAtEdge({ selectionStart, selectionEnd, value, clientHeight }, step) {
  const oneLine = clientHeight <= byId("gaps").lastElementChild.offsetHeight;
  return selectionStart === selectionEnd && (oneLine || selectionStart === (step < 0 ? 0 : value.length));
}

function takeTypedLinks(item) {
  const part = item && copy.form && partOf(copy.form, item);
  const typed = part && part !== "gaps" && typedLinks(copy.form, item.text);
  if (typed) change(() => Object.assign(item, typed));
}

function enter(field, item) {
  takeTypedLinks(item);
  const next = neighbour(field, 1);
  if (isBlank(item)) return go(next);
  if (!item.text) change((form) => remove(form, item));
  if (!item.text || isBlank(itemAt(next))) return go(next);
  return !hasRoomFor(1) || go(fieldOf(change((form) => addBelow(form, item, ""))));
}

function addBelow(form, item, text) {
  const part = partOf(form, item);
  const gaps = typedLinks(form, text)?.gaps ?? likelyGaps(form, part, item);
  return add(form, part, { text: typedLinks(form, text)?.text ?? text, gaps }, form[part].indexOf(item) + 1);
}

onKey(editor, ({ target: field, key, altKey, shiftKey, ctrlKey, metaKey }) => {
  if (!field.matches("#title, #form textarea") || ctrlKey || metaKey) return false;
  const item = itemAt(field), real = item && !isBlank(item), step = ARROWS[key];
  if (key === "Enter" && field.id === "title") return go(byId("spec"));
  if (shiftKey) return false;
  if (step && altKey && real) {
    takeTypedLinks(item);
    change((form) => move(form, item, step));
    return true;
  }
  if (step) return isAtEdge(field, step) && go(neighbour(field, step));
  if (key === "Enter" && item) return enter(field, item);
  if (key === "Backspace" && real && !field.value) {
    go(neighbour(field, -1));
    change((form) => remove(form, item), `Removed ${item.id}`);
    return true;
  }
});

onKey(document, ({ key, ctrlKey, metaKey, shiftKey }) => key === "z" && (ctrlKey || metaKey) && !shiftKey && undo());

editor.addEventListener("change", ({ target }) => takeTypedLinks(itemAt(target)));

editor.addEventListener("paste", (event) => {
  const field = event.target, item = itemAt(field);
  if (!item || item.text || event.defaultPrevented) return;
  const lines = event.clipboardData.getData("text/plain").split(/\r?\n/).filter((line) => line.trim());
  if (lines.length < 2 || !lines.every((line) => MARKER.test(line)) || !hasRoomFor(lines.length)) return;
  event.preventDefault();
  const [first, ...rest] = lines.map((line) => line.replace(MARKER, ""));
  document.execCommand("insertText", false, first);
  takeTypedLinks(item);
  go(fieldOf(change((form) => rest.reduce((above, text) => addBelow(form, above, text), item))));
});
