// Changes to the form that are more than typing, and taking the last one back.

import { copy, edited, limits, on, reshaped } from "./copy.js";
import { everyItem } from "./items.js";
import { byId } from "./page.js";
import { refuse } from "./server.js";

const toast = byId("undo");
let before = null;

// With `said`, the change is announced, and can be undone until the next edit.
export function change(act, said) {
  const earlier = said && structuredClone({ form: copy.form, source: copy.source });
  const result = act(copy.form);
  edited({ source: null });
  reshaped();
  if (said) {
    before = earlier;
    toast.firstElementChild.textContent = said;
    toast.hidden = false;
  }
  return result;
}

export function hasRoomFor(count) {
  const room = everyItem(copy.form).length + count <= limits.items;
  if (!room) refuse(`A brief holds at most ${limits.items} gaps, fixes and deferrals. Split it into several.`);
  return room;
}

export function undo() {
  if (toast.hidden) return false;
  edited(before);
  reshaped();
  return true;
}

for (const event of ["edit", "load", "view"]) on(event, () => (toast.hidden = true));
toast.querySelector("button").addEventListener("click", undo);
