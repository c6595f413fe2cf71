// The ways out of the editor: submitting, and the menu. Each saves first.

import { flush } from "./autosave.js";
import { copy, on, packed, tell } from "./copy.js";
import { byId, onKey, placeBy } from "./page.js";
import { csrfToken, post, refuse, telling } from "./server.js";

const button = byId("submit"), menu = byId("menu");

// The server decides, so a brief that was pasted a moment ago need not wait for its checks.
const submit = telling(async () => {
  if (button.ariaBusy) return;
  if (copy.source === "") return byId("title").focus();
  const { course } = button.querySelector("[data-course]:not([hidden])").dataset;
  button.ariaBusy = "true";
  try {
    await flush();
    location.assign((await post("submit", { copy: packed(), course }, { signal: null })).run);
  } catch (error) {
    button.ariaBusy = null;
    tell("stale");
    if (button.ariaDisabled === "true") byId("checks").scrollIntoView({ block: "nearest" });
    throw error;
  }
});

// A press on a window in the background focuses it, which can bring in another tab's text before the release.
let replaced = false;
on("load", () => (replaced = true));
button.addEventListener("pointerdown", () => (replaced = false));
button.addEventListener("click", ({ detail: clicks }) => {
  if (clicks && replaced) refuse("Someone changed the brief just now. Read it, then submit again.");
  else submit();
});
onKey(document, ({ key, ctrlKey, metaKey, target }) => {
  return key === "Enter" && (ctrlKey || metaKey) && !target.closest("dialog, #asking, #drafting, #menu") && submit();
});

menu.addEventListener("toggle", () => placeBy(menu, byId("more").getBoundingClientRect()));

const send = telling(async (form) => {
  menu.hidePopover();
  await flush();
  form.action = form.getAttribute("action").replace("/0", `/${copy.brief}`);
  if (form.method === "post") form.elements.csrfmiddlewaretoken.value = csrfToken();
  form.submit();
});

menu.addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.target);
});
