// Form and Text. Switching is no edit: the text is printed afresh only after the form has been changed.

import { copy, edited, on, packed, reshaped, tell } from "./copy.js";
import { everyItem } from "./items.js";
import { byId, focusAtEnd } from "./page.js";
import { Refused, post, telling } from "./server.js";

const editor = byId("editor"), source = byId("source");

export const inForm = () => editor.dataset.view === "form";

function show(view) {
  if (view === "text" && source.value !== copy.source) source.value = copy.source;
  editor.dataset.view = view;
  for (const radio of document.getElementsByName("view")) radio.checked = radio.value === view;
  tell("view");
}

// Asks again if the writer has typed meanwhile, so that no view is ever filled from an older text.
async function supply(name) {
  while (copy[name] === null) {
    const { sequence, shape } = copy;
    const views = await post("view", { copy: packed() });
    if (sequence !== copy.sequence || shape !== copy.shape) continue;
    if (views[name] === null) throw new Refused(views.whyNoForm);
    copy[name] = views[name];
    if (name === "form") reshaped();
  }
}

let wanted = null;

export async function switchTo(view) {
  wanted = view;
  try {
    await supply(view === "form" ? "form" : "source");
  } catch (error) {
    show(editor.dataset.view);
    throw error;
  }
  if (wanted === view) show(view);
}

export function replaceText(text) {
  edited({ source: text, form: null });
  show("text");
  focusAtEnd(source);
}

export const showWhatFits = () => show(copy.source === null || (copy.form && inForm()) ? "form" : "text");

for (const radio of document.getElementsByName("view")) {
  radio.addEventListener("change", telling(() => switchTo(radio.value)));
}

source.addEventListener("input", () => edited({ source: source.value, form: null }));

// Several lines in the title of an empty form, or a labelled block anywhere in it, are a whole brief.
editor.addEventListener("paste", (event) => {
  const { target, clipboardData } = event, text = clipboardData.getData("text/plain");
  if (!target.matches("#title, #form textarea")) return;
  const { title, spec, current, background } = copy.form;
  if (title || current || background || spec.some(Boolean) || everyItem(copy.form).length) return;
  const labelled = [/\bspec/i, /\bcurrent/i, /\bgap/i, /\bfix/i, /scope/i].every((label) => label.test(text));
  if (!labelled && !(target.id === "title" && text.trim().includes("\n"))) return;
  event.preventDefault();
  replaceText(text.replaceAll("\r\n", "\n"));
}, { capture: true });

on("load", showWhatFits);
