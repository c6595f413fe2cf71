// The open card: keeping what is typed, sending a reply by key, guarding its buttons, and the time to undo.

const REPLIES = "trident.reply.";
const KEPT_MS = 7 * 24 * 3600 * 1000;
const CONFIRM_MS = 4000;

const keyOf = (form, decision) => `${REPLIES}${form.dataset.person}.${decision}`;
const stored = (key) => JSON.parse(localStorage.getItem(key));

// It is kept after it is sent too, because the decision may be refused or undone.
function keep(form) {
  const fields = [...form.querySelectorAll("textarea, [type=radio]:checked")].map((each) => [each.name, each.value]);
  localStorage.setItem(keyOf(form, form.dataset.decision), JSON.stringify({ at: Date.now(), fields }));
}

function restore() {
  const form = document.getElementById("card");
  const boxes = [...(form?.querySelectorAll("textarea") ?? [])];
  if (!boxes.length) return;
  if (boxes.some((box) => box.value)) return keep(form);
  const own = stored(keyOf(form, form.dataset.decision));
  for (const [name, value] of own?.fields ?? []) if (form.elements[name]) form.elements[name].value = value;
  // Words that were meant for a card that this one replaced.
  const earlier = !own && form.dataset.replaces.split(" ").map((each) => stored(keyOf(form, each))).find(Boolean);
  if (earlier) {
    const typed = earlier.fields.filter(([name, value]) => value && !name.startsWith("option"));
    boxes[0].value = typed.map(([, value]) => value).join("\n\n");
  }
}

document.addEventListener("input", ({ target }) => target.form?.id === "card" && keep(target.form));
document.addEventListener("htmx:load", ({ target }) => target.id === "detail" && restore());
restore();
for (const key of Object.keys(localStorage)) {
  if (key.startsWith(REPLIES) && Date.now() - stored(key).at > KEPT_MS) localStorage.removeItem(key);
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.repeat || event.isComposing) return;
  const button = event.target.matches("#card textarea") && event.target.form.querySelector("[data-sends-reply]");
  if (button && button.checkVisibility()) button.click();
});

// Reloading a refusal would send the decision again, and by then the card may have been reopened.
const refused = document.querySelector("#card[data-refused]");
if (refused) history.replaceState(null, "", refused.getAttribute("action"));

// The banner of a pause moves the card, so its buttons ignore the pointer as they do on a new one.
document.addEventListener("htmx:oobAfterSwap", ({ detail }) => {
  if (detail.target.id !== "live-paused") return;
  for (const button of document.querySelectorAll("#card button")) {
    button.style.animation = "none";
    button.getBoundingClientRect();
    button.style.animation = "";
  }
});

const toast = document.querySelector(".toast");
if (toast) {
  const left = Number(toast.dataset.undoMs);
  setTimeout(() => toast.querySelector("button")?.remove(), left);
  setTimeout(() => toast.remove(), Math.max(left, CONFIRM_MS));
}
