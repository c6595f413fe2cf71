// Picks a section of a spec by its heading, and quotes it in SPEC.

import { change } from "./change.js";
import { ARROWS, byId, highlight, onClick, onKey } from "./page.js";
import { get, ofProject, telling } from "./server.js";
import { switchTo } from "./views.js";

const dialog = byId("quoting"), field = byId("heading"), list = byId("sections");
let searching = null;

function say(message) {
  Object.assign(dialog.querySelector("[role=alert]"), { textContent: message, hidden: !message });
}

const search = telling(async () => {
  const query = field.value, found = await get(ofProject("sections"), { query });
  if (query !== field.value) return;
  list.innerHTML = found;
  highlight(field, list, 0);
}, say);

const quote = telling(async ({ dataset: { path, key } }) => {
  const pin = await get(ofProject("quote"), { path, key });
  if (!dialog.open) return;
  dialog.close();
  change(({ spec }) => spec.splice(-1, 0, pin));
  byId("spec").focus();
}, say);

export const openQuoting = telling(async () => {
  await switchTo("form");
  dialog.showModal();
  field.select();
  searching = search();
});

async function quoteTheHighlighted() {
  await searching;
  list.querySelector("[aria-selected=true]")?.click();
}

byId("quote").addEventListener("click", openQuoting);
field.addEventListener("input", () => (searching = search()));
onClick("#sections [role=option]", quote);

onKey(field, ({ key }) => {
  if (ARROWS[key]) highlight(field, list, ARROWS[key]);
  else if (key === "Enter") quoteTheHighlighted();
  else if (key === "Escape") dialog.close();
  else return false;
  return true;
});
