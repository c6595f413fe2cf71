// The buttons beside each problem. briefs/editor/remarks.py says which a problem gets.

import { change } from "./change.js";
import { copy, edited } from "./copy.js";
import { openAsking } from "./draft.js";
import { LISTS, add, find, link, remove, unlink } from "./items.js";
import { byId, focusAtEnd, onClick, onKey, type } from "./page.js";
import { isPin } from "./prose.js";
import { openQuoting } from "./quotes.js";
import { blankOf, fieldOf } from "./rows.js";
import { telling } from "./server.js";
import { inForm, replaceText, switchTo } from "./views.js";

const source = byId("source");

function fieldFor(place) {
  const item = LISTS.includes(place) ? blankOf(place) : find(copy.form, place);
  return item ? fieldOf(item) : byId(place || "title");
}

function selectLine(number) {
  const lines = source.value.split("\n"), index = Math.max(1, Math.min(number, lines.length)) - 1;
  const start = lines.slice(0, index).reduce((sum, line) => sum + line.length + 1, 0);
  source.setSelectionRange(start, start + lines[index].length);
  source.focus();
}

function selectWords({ place, at, words }) {
  const field = inForm() ? fieldFor(place) : source;
  if (inForm()) field.select();
  else selectLine(at);
  field.focus();
  const start = field.value.indexOf(words, field.selectionStart);
  if (start >= 0) field.setSelectionRange(start, start + words.length);
}

function newItem(part, item) {
  fieldOf(change((form) => add(form, part, { text: "", ...item }))).focus();
}

// These work in either view, and leave the rest of the text as it was written.
const IN_PLACE = {
  show: ({ place, at }) => (inForm() ? focusAtEnd(fieldFor(place)) : selectLine(at)),
  select: selectWords,
  cite({ old, new: replacement }) {
    const field = inForm() ? byId("current") : source;
    const whole = new RegExp(`(?<![\\w/.-])${old.replace(/[^\w\s]/g, "\\$&")}(?!\\w)`, "g");
    const places = [...field.value.matchAll(whole)].map((match) => match.index);
    for (const start of places.reverse()) type(field, start, start + old.length, replacement);
  },
  intend: ({ text }) => edited({ intended: [...copy.intended.slice(-199), text] }),
  doubt: ({ value }) => edited({ intended: copy.intended.filter((text) => text !== value) }),
  draft: () => openAsking(copy.source ?? ""),
  quote: openQuoting,
  outline() {
    replaceText(source.placeholder);
    selectWords({ at: 1, words: source.value.split("\n")[0] });
  },
  async wrap() {
    replaceText(`SPEC:\n${copy.source.replace(/^(?=.)/gm, "    ")}\n\nCURRENT:\n\nGAP:\n\nFIXES:\n\nOUT OF SCOPE: none\n`);
    await switchTo("form");
    byId("title").focus();
  },
};

const IN_THE_FORM = {
  write: ({ place }) => focusAtEnd(fieldFor(place)),
  reprint: () => change(() => {}),
  remove: ({ item }) => change((form) => remove(form, find(form, item)), `Removed ${item}`),
  fix: ({ gap }) => newItem("fixes", { gaps: [gap] }),
  defer({ gap }) {
    newItem("out_of_scope", { text: find(copy.form, gap).text, gaps: [gap] });
    document.activeElement.select();
  },
  gap({ gap, item }) {
    newItem("gaps", { id: gap });
    if (item) change((form) => link(find(form, item), form.gaps.at(-1).id));
  },
  link: ({ item, gap, instead }) => change((form) => {
    unlink(find(form, item), instead);
    link(find(form, item), gap);
  }),
  unlink: ({ item, gap }) => change((form) => unlink(find(form, item), gap)),
  // An item that was only about this gap goes too: a fix left behind would still be built.
  withdraw: ({ part, gap }) => change((form) => {
    for (const item of form[part].filter((each) => each.gaps.includes(gap))) {
      if (!unlink(item, gap).length) remove(form, item);
    }
  }, `${gap} is now ${part === "fixes" ? "deferred" : "fixed"}`),
  requote: ({ index, pin }) => change(({ spec }) => {
    spec.splice(spec.indexOf(spec.filter(isPin)[index]), 1, ...(pin ? [pin] : []));
  }, pin ? "Quoted it afresh" : "Removed the quote"),
};

onClick("[data-repair]", telling(async (button) => {
  const order = { ...button.closest("[data-place]")?.dataset, value: button.value, ...JSON.parse(button.dataset.repair) };
  if (button.ariaDisabled) return;
  if (order.do in IN_PLACE) return IN_PLACE[order.do](order);
  await switchTo("form");
  if ([order.item, order.do === "defer" && order.gap].every((id) => !id || find(copy.form, id))) IN_THE_FORM[order.do](order);
}));

onKey(document, ({ key }) => {
  if (key !== "F8") return false;
  (byId("checks").querySelector(".remedies .button") ?? byId("checks")).focus();
  return true;
});
