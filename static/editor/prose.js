// The form's title, SPEC, CURRENT and background. SPEC is a list of quotes and passages, and ends with a passage.

import { change } from "./change.js";
import { copy, edited, on } from "./copy.js";
import { byId, fromTemplate } from "./page.js";

const PLAIN = ["title", "current", "background"];

export const isPin = (passage) => typeof passage !== "string";

function quoteCard(pin) {
  const card = fromTemplate("pin");
  card.querySelector("code").textContent = pin.path;
  card.querySelector("b").textContent = `§ ${pin.heading}`;
  // The server has sanitised it. A quote from the browser's own copy has only its words.
  Object.assign(card.querySelector("blockquote"), pin.html ? { innerHTML: pin.html } : { textContent: pin.words });
  card.querySelector("button").addEventListener("click", () => {
    change((form) => form.spec.splice(form.spec.indexOf(pin), 1), "Removed the quote");
    byId("spec").focus();
  });
  return card;
}

function passageField(words, index) {
  const field = Object.assign(byId("spec").cloneNode(), { id: `spec-${index}`, value: words, placeholder: "" });
  field.ariaLabel = "SPEC, above a quote";
  field.addEventListener("input", () => {
    copy.form.spec[index] = field.value;
    edited({ source: null });
  });
  return field;
}

let drawn = [];

function draw() {
  const { form } = copy;
  if (!form) return;
  if (!form.spec.length || isPin(form.spec.at(-1))) form.spec.push("");
  const above = form.spec.slice(0, -1);
  if (above.length !== drawn.length || above.some((passage, index) => passage !== drawn[index])) {
    drawn = above;
    byId("passages").replaceChildren(...above.map((each, at) => (isPin(each) ? quoteCard : passageField)(each, at)));
  }
  byId("spec").placeholder = above.length ? "Add your own words, if the quote needs any" : "Say what should be true";
  for (const [id, value] of [...PLAIN.map((id) => [id, form[id]]), ["spec", form.spec.at(-1)]]) {
    if (byId(id).value !== value) byId(id).value = value;
  }
}

for (const id of [...PLAIN, "spec"]) {
  byId(id).addEventListener("input", ({ target: { value } }) => {
    if (id === "spec") copy.form.spec.splice(-1, 1, value);
    else copy.form[id] = value;
    edited({ source: null });
  });
}

on("shape", draw);
