// Keys. An element with data-shortcut="x", or data-shortcut="g x" for a sequence, is pressed by that key while it can be seen.
// With data-confirm the key only selects it and Enter presses it, so no held, repeated or stray key decides anything.

const sheet = document.getElementById("keys");
const OFF = "trident.keys-off";
// A letter this soon after one that meant nothing is part of a word that was meant for a field.
const WORD_MS = 400;
let prefix = "";
let strayAt = -Infinity;

function offered() {
  const within = document.querySelector("dialog[open], :popover-open:not(#keys)") ?? document;
  return [...within.querySelectorAll("[data-shortcut]")].filter((each) => !each.disabled && each.checkVisibility());
}

function isField(element) {
  return element.matches("input:not([type=checkbox], [type=radio]), textarea, select") || element.isContentEditable;
}

function deselect() {
  const selected = document.querySelector("[data-selected]");
  selected?.removeAttribute("data-selected");
  selected?.blur();
}

function use(element) {
  if ("confirm" in element.dataset) {
    element.focus();
    element.toggleAttribute("data-selected", true);
  } else if (isField(element)) element.focus();
  else element.click();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  // Safari ends a composition before it sends the key that ended it, and marks that key with 229.
  if (event.isComposing || event.keyCode === 229 || event.defaultPrevented) return;
  if (event.repeat && ["Enter", " "].includes(key) && target.matches("button")) event.preventDefault();
  if (key === "Escape") target.matches("#card *, [data-selected]") && target.blur();
  if (isField(target) || key.length > 1 || event.ctrlKey || event.metaKey || event.altKey) return;
  // A space would press the selected button too, in the middle of a sentence.
  if (key === " " && "selected" in target.dataset) event.preventDefault();
  deselect();
  if (localStorage.getItem(OFF) || event.repeat) return;

  const keys = prefix + key;
  const elements = event.timeStamp - strayAt < WORD_MS ? [] : offered();
  const element = elements.find((each) => each.dataset.shortcut === keys);
  prefix = elements.some((each) => each.dataset.shortcut.startsWith(`${keys} `)) ? `${keys} ` : "";
  if (element) {
    event.preventDefault();
    use(element);
  } else if (!prefix) strayAt = event.timeStamp;
});

document.addEventListener("focusout", ({ target }) => target.removeAttribute("data-selected"));

function nameOf(element) {
  const words = element.cloneNode(true);
  words.querySelectorAll("kbd, .count").forEach((each) => each.remove());
  return element.dataset.does ?? element.ariaLabel ?? words.textContent.trim();
}

function holding(tag, ...content) {
  const element = document.createElement(tag);
  element.append(...content);
  return element;
}

// The sheet lists what the page offers at this moment, so it cannot fall out of step.
sheet?.addEventListener("beforetoggle", () => {
  const ownFirst = offered().sort((one, other) => !!one.closest("nav") - !!other.closest("nav"));
  const entries = [...new Map(ownFirst.map((each) => [each.dataset.shortcut, each]))].flatMap(([keys, element]) => {
    const caps = [...keys.toUpperCase().split(" "), ...("confirm" in element.dataset ? ["Enter"] : [])];
    return [holding("dt", nameOf(element)), holding("dd", ...caps.map((cap) => holding("kbd", cap)))];
  });
  sheet.querySelector("dl").replaceChildren(...entries);
  sheet.querySelector("input").checked = !localStorage.getItem(OFF);
});
sheet?.addEventListener("change", ({ target }) => localStorage.setItem(OFF, target.checked ? "" : "yes"));
