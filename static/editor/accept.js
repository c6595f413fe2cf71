// How a part of a draft joins the form. It replaces only words that the drafter was shown. Nothing here touches the page.

import { LISTS, add, link } from "./items.js";

export const PARTS = ["title", "spec", "current", ...LISTS];

const isWords = (passage) => typeof passage === "string";
const wordsOf = (form, part) => [form?.[part] ?? []].flat().filter(isWords).join("\n\n").trim();
const twinOf = (form, part, item) => form[part].find((other) => other.text.trim() === item.text);

// "use", "add", "replace", or "taken" if there is nothing left to take.
export function offer(form, { drafted, written }, part) {
  if (LISTS.includes(part)) {
    if (drafted[part].every((item) => twinOf(form, part, item))) return "taken";
    return form[part].length ? "add" : "use";
  }
  const mine = wordsOf(form, part);
  if (!mine) return "use";
  if (mine.includes(wordsOf(drafted, part))) return "taken";
  return part === "title" || mine === wordsOf(written, part) ? "replace" : "add";
}

// A fix or a deferral brings along the gaps that it names.
function takeItem(form, drafted, part, item) {
  const gaps = item.gaps.map((id) => takeItem(form, drafted, "gaps", drafted.gaps.find((gap) => gap.id === id)));
  const taken = twinOf(form, part, item) ?? add(form, part, { text: item.text });
  for (const gap of gaps) link(taken, gap.id);
  return taken;
}

export function accept(form, forms, part) {
  const { drafted } = forms, how = offer(form, forms, part);
  if (how === "taken") return;
  if (LISTS.includes(part)) return drafted[part].forEach((item) => takeItem(form, drafted, part, item));
  const mine = how === "add" ? [form[part]].flat().at(-1).trimEnd() : "";
  const words = [mine, wordsOf(drafted, part)].filter(Boolean).join("\n\n");
  if (part !== "spec") form[part] = words;
  else form.spec = [...(how === "add" ? form.spec.slice(0, -1) : form.spec.filter((each) => !isWords(each))), words];
}

// A title cannot be added to, so one that was typed meanwhile stays.
export function acceptAll(form, forms) {
  const keepsTitle = wordsOf(form, "title") && wordsOf(form, "title") !== wordsOf(forms.written, "title");
  for (const part of PARTS.slice(keepsTitle ? 1 : 0)) accept(form, forms, part);
}
