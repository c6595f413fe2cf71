// Revisions and conflicts: comparing a version with the present text, and choosing one.

import { flush, replaceWith } from "./autosave.js";
import { byId, onClick } from "./page.js";
import { get, ofBrief, post, refuse, telling } from "./server.js";

const dialog = byId("history");

function say(message) {
  if (message) dialog.close();
  refuse(message);
}

onClick("[data-history]", telling(async (button) => {
  byId("menu").hidePopover();
  await flush();
  const scrolled = dialog.querySelector("ol")?.scrollTop;
  dialog.innerHTML = await get(ofBrief("history"), { revision: button.dataset.history });
  if (!dialog.open) return dialog.showModal();
  dialog.querySelector("ol").scrollTop = scrolled;
  dialog.querySelector("[aria-current]").focus();
}, say));

onClick("[data-choose]", telling(async ({ dataset, value }) => {
  await replaceWith(() => post(ofBrief(`history/${dataset.choose}`), { keep: value }));
  dialog.close();
}, say));

onClick("[data-adopt]", telling(async () => {
  await flush();
  await replaceWith(() => post(ofBrief("adopt")));
}));
