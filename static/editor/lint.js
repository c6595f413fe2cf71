// Asks for the checks through htmx. What comes back is drawn beside the fields, and never into one.

import { copy, isFarTooLarge, on, packed } from "./copy.js";
import { byId } from "./page.js";
import { csrfToken, ofProject, post, quietly } from "./server.js";

const PAUSE = 150;

const checks = byId("checks");
let timer, asked, shown, last = "", failed = false, pressed = false;

export function lint() {
  guardRepairs();
  clearTimeout(timer);
  timer = setTimeout(() => htmx.trigger(checks, "lint"), PAUSE);
}

// A repair names items by id, so its button waits while those may have changed. In the text, any edit can change them.
function guardRepairs() {
  const stale = shown?.shape !== copy.shape || (!copy.form && shown.sequence !== copy.sequence);
  for (const button of checks.querySelectorAll(".remedies button")) button.ariaDisabled = stale || null;
}

export const lookAtTheRemote = quietly(async () => {
  byId("unreached").hidden = (await post(ofProject("tip"))).reached;
  lint();
});

function mark() {
  if (!byId("marks")) return;
  guardRepairs();
  const { levels, quotes, blocked, running } = JSON.parse(byId("marks").dataset.marks);
  for (const row of document.querySelectorAll(".entry[data-id]")) {
    const level = levels[row.dataset.id], { classList } = row.querySelector(".number");
    classList.toggle("red", level === "error");
    classList.toggle("amber", level === "warning");
    row.querySelector("textarea").ariaInvalid = level === "error" || null;
  }
  document.querySelectorAll("#passages .quote").forEach((card, index) => (card.dataset.standing = quotes[index]));
  byId("submit").ariaDisabled = blocked;
  for (const label of document.querySelectorAll("[data-course]")) label.hidden = running !== (label.dataset.course === "change");
}

checks.addEventListener("htmx:configRequest", (event) => {
  const pack = packed();
  if (isFarTooLarge(pack)) return event.preventDefault();
  event.detail.parameters.copy = pack;
  event.detail.headers["X-CSRFToken"] = csrfToken();
  asked = { shape: copy.shape, sequence: copy.sequence };
});

checks.addEventListener("htmx:beforeSwap", ({ detail }) => {
  failed = !detail.shouldSwap || !detail.serverResponse.includes('id="marks"');
  // A button that is replaced between press and release gets no click.
  if (pressed && !failed) lint();
  detail.shouldSwap = !failed && !pressed && asked.shape === copy.shape;
  if (!detail.shouldSwap) return;
  shown = asked;
  detail.shouldSwap = detail.serverResponse !== last;
  last = detail.serverResponse;
  if (!detail.shouldSwap) mark();
});

checks.addEventListener("htmx:afterSwap", mark);

// These are not the socket's fragments, which live.js judges. A screen reader should hear only of a change.
checks.closest("main").addEventListener("htmx:oobBeforeSwap", (event) => {
  const { fragment, target } = event.detail;
  if (!fragment.matches?.("#tip, #cited, #verdict, #news")) return;
  event.stopPropagation();
  event.detail.shouldSwap = fragment.innerHTML !== target.innerHTML;
});

// Autosave tells the writer about the connection, and its next success brings the checks back.
for (const failure of ["htmx:sendError", "htmx:responseError", "htmx:timeout"]) {
  checks.addEventListener(failure, (event) => {
    event.stopPropagation();
    failed = true;
  });
}

addEventListener("pointerdown", ({ target }) => (pressed = Boolean(target.closest("#checks, #news, #cited"))));
for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (pressed = false));

for (const event of ["edit", "shape", "stale"]) on(event, lint);
on("saved", () => failed && lint());
