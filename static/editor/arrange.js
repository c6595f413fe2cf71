// An item's menu, which links, moves and removes it, and dragging it by its number.

import { change } from "./change.js";
import { copy } from "./copy.js";
import { link, move, partOf, remove, unlink } from "./items.js";
import { ARROWS, byId, fromTemplate, onClick, onKey, placeBy } from "./page.js";
import { blankOf, fieldOf, isBlank, itemAt } from "./rows.js";

const menu = byId("item-menu");
let item = null, dragged = false;

function choice(gap) {
  const label = fromTemplate("choice"), [box, tag, words] = label.children;
  box.checked = item.gaps.includes(gap.id);
  box.addEventListener("change", () => change(() => (box.checked ? link : unlink)(item, gap.id)));
  tag.textContent = gap.id;
  words.textContent = gap.text;
  return label;
}

onClick(".entry .handle, .entry .links", (button) => {
  item = itemAt(button);
  if (isBlank(item) || dragged) return fieldOf(item).focus();
  const gaps = partOf(copy.form, item) === "gaps" ? [] : copy.form.gaps;
  menu.firstElementChild.replaceChildren(...gaps.map(choice));
  menu.showPopover();
  placeBy(menu, button.getBoundingClientRect());
  menu.querySelector("input, button").focus();
});

onClick("#item-menu button", ({ dataset: { step } }) => {
  const next = step ? item : blankOf(partOf(copy.form, item));
  menu.hidePopover();
  if (step) change((form) => move(form, item, Number(step)));
  else change((form) => remove(form, item), `Removed ${item.id}`);
  if (matchMedia("(pointer: fine)").matches) fieldOf(next).focus();
});

onKey(menu, ({ key, target }) => {
  const controls = [...menu.querySelectorAll("input, button")];
  if (ARROWS[key]) controls.at((controls.indexOf(target) + ARROWS[key]) % controls.length).focus();
  else if (key === "Tab" || (key === "Enter" && target.matches("input"))) menu.hidePopover();
  else return false;
  return true;
});

byId("form").addEventListener("pointerdown", ({ target }) => {
  const held = target.closest(".handle") && itemAt(target);
  dragged = false;
  if (!held || isBlank(held)) return;
  const list = copy.form[partOf(copy.form, held)], dragging = new AbortController(), { signal } = dragging;
  const follow = ({ clientY }) => {
    const above = list.filter((other) => {
      const { top, height } = fieldOf(other).getBoundingClientRect();
      return other !== held && top + height / 2 < clientY;
    });
    const step = above.length - list.indexOf(held);
    if (!step) return;
    dragged = true;
    change((form) => move(form, held, step));
  };
  addEventListener("pointermove", follow, { signal });
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => dragging.abort(), { signal });
});
