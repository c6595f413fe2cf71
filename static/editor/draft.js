// “Draft it for me”: asking, watching the job, and offering its result part by part.

import { accept, acceptAll, offer } from "./accept.js";
import { flush } from "./autosave.js";
import { keepWish, keptWish } from "./backup.js";
import { change } from "./change.js";
import { copy, on } from "./copy.js";
import { byId, focusAtEnd, onClick, onKey } from "./page.js";
import { get, ofBrief, post, quietly, telling } from "./server.js";
import { replaceText, switchTo } from "./views.js";

const POLL = 1000;

const asking = byId("asking"), wish = byId("wish"), panel = byId("drafting");
let timer, turn = 0, forms = null;

export function openAsking(words = "") {
  asking.hidden = false;
  wish.value ||= words || keptWish();
  focusAtEnd(wish);
}

function labelOffers() {
  if (!forms || !copy.form) return;
  for (const button of panel.querySelectorAll("[data-use]")) {
    const how = offer(copy.form, forms, button.dataset.take);
    Object.assign(button, { textContent: button.dataset[how], ariaDisabled: how === "taken" });
  }
}

// While the job works only its progress is replaced, so that Cancel can be pressed at any moment.
function show(html) {
  const fresh = Object.assign(document.createElement("div"), { innerHTML: html });
  const [before, after] = [panel, fresh].map((each) => each.querySelectorAll("[data-progress]"));
  if (before.length && after.length) before.forEach((part, at) => part.isEqualNode(after[at]) || part.replaceWith(after[at]));
  else panel.replaceChildren(...fresh.children);
  forms = JSON.parse(panel.firstElementChild?.dataset.forms ?? "null");
  labelOffers();
}

async function showAnswerTo(request) {
  const mine = ++turn;
  clearTimeout(timer);
  try {
    const html = await request;
    if (mine === turn) show(html);
  } finally {
    if (mine === turn && panel.querySelector("[data-working]")) timer = setTimeout(watch, POLL);
  }
}

export const watch = quietly(() => showAnswerTo(get(ofBrief("draft"))));
const dismiss = telling(() => showAnswerTo(post(ofBrief("draft/dismiss"))));

const start = telling(async (request) => {
  if (!request.trim()) return openAsking();
  await flush();
  await showAnswerTo(post(ofBrief("draft/start"), { request }));
  asking.hidden = true;
  keepWish("");
  panel.querySelector("[data-dismiss]")?.focus();
});

function answers() {
  const given = [...panel.querySelectorAll(".questions input")].filter((field) => field.value.trim());
  return given.map((field) => `${field.labels[0].textContent}\nAnswer: ${field.value.trim()}`);
}

const joined = (...paragraphs) => paragraphs.filter(Boolean).join("\n\n");

function keepAnswers(form) {
  form.background = joined(form.background, ...answers().filter((answer) => !form.background.includes(answer)));
}

// Loose text has no form to take the draft into, so it becomes the background of one.
async function toTheForm() {
  try {
    await switchTo("form");
  } catch (error) {
    if (!byId("checks").querySelector("[data-repair*=wrap]")) throw error;
    replaceText(`SPEC:\nCURRENT:\nGAP:\nFIXES:\nOUT OF SCOPE: none\n\nBACKGROUND:\n${copy.source.replace(/^(?=.)/gm, "    ")}`);
    await switchTo("form");
  }
}

onClick("[data-take]", telling(async ({ dataset: { take: part } }) => {
  await toTheForm();
  if (part !== "all") return change((form) => accept(form, forms, part), "Used a part of the draft");
  change((form) => {
    acceptAll(form, forms);
    keepAnswers(form);
  }, "Used the draft");
  // Questions that have no answer stay on the page.
  if (answers().length === panel.querySelectorAll(".questions input").length) await dismiss();
}));

onClick("[data-answers]", telling(async ({ dataset }) => {
  if (dataset.answers === "again") return start(joined(panel.firstElementChild.dataset.request, ...answers()));
  await toTheForm();
  change(keepAnswers, "Added the answers to the background");
}));

onClick("[data-answer]", (option) => (option.closest(".field").querySelector("input").value = option.textContent));
onClick("[data-dismiss]", dismiss);
onClick("#ask", () => openAsking());
onClick("#never-mind", () => (asking.hidden = true));

wish.addEventListener("input", () => keepWish(wish.value));
panel.addEventListener("submit", (event) => event.preventDefault());
asking.addEventListener("submit", (event) => {
  event.preventDefault();
  start(wish.value);
});
onKey(wish, ({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && start(wish.value));

for (const event of ["edit", "shape"]) on(event, labelOffers);
