// Finding things on the page, and listening to them.

export const byId = (id) => document.getElementById(id);

export const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);

export function onClick(selector, act) {
  document.addEventListener("click", (event) => {
    const target = event.target.closest(selector);
    if (target) act(target, event);
  });
}

// Keys that pick a word in an input method are not commands. Safari marks the last of them only by its code.
export function onKey(element, act, options) {
  const listener = (event) => {
    if (!event.isComposing && event.keyCode !== 229 && !event.defaultPrevented && act(event)) event.preventDefault();
  };
  element.addEventListener("keydown", listener, options);
}

export function focusAtEnd(field) {
  field.focus();
  field.setSelectionRange(field.value.length, field.value.length);
}

// As if it were typed, so that the browser's own undo takes it back.
export function type(field, start, end, text) {
  field.focus();
  field.setSelectionRange(start, end);
  document.execCommand("insertText", false, text);
}

// Below the rectangle, or above it where the screen or its keyboard leaves no room.
export function placeBy(popover, { left, top, bottom }) {
  const { offsetWidth, offsetHeight } = popover;
  const fits = bottom + offsetHeight + 8 < visualViewport.offsetTop + visualViewport.height;
  popover.style.left = `${Math.max(8, Math.min(left, innerWidth - offsetWidth - 8))}px`;
  popover.style.top = `${fits ? bottom + 4 : Math.max(8, top - offsetHeight - 4)}px`;
}

// Marks an option of a list box as the one that Enter takes. `step` counts from the one that is marked now.
export function highlight(field, list, step) {
  const options = [...list.querySelectorAll("[role=option]")];
  const now = Math.max(0, options.findIndex((option) => option.ariaSelected === "true"));
  const next = options.at((now + step) % options.length);
  for (const option of options) option.ariaSelected = option === next;
  field.setAttribute("aria-activedescendant", next?.id ?? "");
  next?.scrollIntoView({ block: "nearest" });
}

export const ARROWS = { ArrowUp: -1, ArrowDown: 1 };
