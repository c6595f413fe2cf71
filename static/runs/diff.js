// The diff: loading what comes near, folding files, and commenting on lines.

const diff = document.querySelector(".diff-tab .tab");
const blank = document.getElementById("new-comment");

const near = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && htmx.trigger(entry.target, "near")),
  { rootMargin: "800px", scrollMargin: "800px" },
);
function watch() {
  for (const more of diff.querySelectorAll(".more")) near.observe(more);
}
document.addEventListener("htmx:afterSettle", watch);
document.addEventListener("htmx:beforeCleanupElement", ({ target }) => target.matches?.(".more") && near.unobserve(target));
document.addEventListener("htmx:load", watch, { once: true });
addEventListener("load", watch);

function setOpen(file, open) {
  file.querySelector(".opener").ariaExpanded = open;
  if (!open) file.scrollIntoView({ block: "nearest" });
}

diff.addEventListener("change", ({ target }) => {
  if (target.name === "viewed") setOpen(target.closest(".changed"), !target.checked);
});
diff.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  if (target.name === "viewed" && !detail.successful) target.checked = !target.checked;
});

function neighbour(line, step) {
  const lines = [...line.closest(".lines").querySelectorAll(".diff-line")];
  return lines[lines.indexOf(line) + step];
}

function focusOn(line) {
  if (!line) return;
  line.tabIndex = -1;
  line.focus();
}

function attach(form, line) {
  if (!line) return;
  const [old, now] = [...line.children].map((cell) => cell.textContent);
  const { elements } = form;
  elements.file.value = line.closest(".changed").dataset.file;
  elements.line.value = now || old;
  elements.removed.value = now ? "" : "1";
  line.after(form);
  htmx.process(form);
  elements.text.focus();
}

function comment(line) {
  if (!blank) return;
  // A form that is still empty follows the next choice. One with words in it stays.
  const forms = [...diff.querySelectorAll(".unsaved")];
  const form = forms.find((each) => each.previousElementSibling === line) ?? forms.find((each) => !each.elements.text.value);
  attach(form ?? blank.content.firstElementChild.cloneNode(true), line);
}

function lineOf(form) {
  let line = form;
  while (line && !line.matches(".diff-line")) line = line.previousElementSibling;
  return line;
}

const BUTTONS = {
  raise: (form) => attach(form, neighbour(lineOf(form), -1)),
  lower: (form) => attach(form, neighbour(lineOf(form), 1)),
  edit(form) {
    form.classList.add("editing");
    form.elements.text.focus();
  },
  cancel(form) {
    focusOn(lineOf(form));
    if (form.matches(".unsaved")) return form.remove();
    form.classList.remove("editing");
    form.reset();
  },
};

diff.addEventListener("click", (event) => {
  const pressed = event.target.closest("a, button, .diff-line");
  if (pressed?.dataset.press) BUTTONS[pressed.dataset.press](pressed.form);
  else if (pressed?.matches(".opener")) setOpen(pressed.closest(".changed"), pressed.ariaExpanded !== "true");
  else if (pressed?.matches(".diff-line") && getSelection().isCollapsed) comment(pressed);
  else if (pressed?.hash) jump(event, document.getElementById(pressed.hash.slice(1)));
});

// A link to something that is loaded already needs no new page.
function jump(event, place) {
  if (!place || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  setOpen(place.closest(".changed"), true);
  place.scrollIntoView({ block: place.matches(".changed") ? "start" : "center" });
  focusOn(place.matches(".changed") ? place.querySelector(".diff-line") : place);
}

diff.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (target.matches(".diff-line") && step) focusOn(neighbour(target, step));
  else if (target.matches(".diff-line") && key === "Enter") comment(target);
  else if (target.matches(".lines") && (key === "Enter" || step > 0)) focusOn(target.querySelector(".diff-line"));
  else if (target.matches(".unsaved textarea") && key === "Escape" && !target.value) BUTTONS.cancel(target.form);
  else return;
  event.preventDefault();
});

// The keyboard keeps its place when an answer takes the place of a form or of a gap.
diff.addEventListener("htmx:beforeSwap", ({ detail: { target, shouldSwap } }) => {
  if (!shouldSwap || !target.contains(document.activeElement)) return;
  const line = lineOf(target);
  if (line) line.tabIndex = -1;
  (line ?? target.closest(".lines"))?.focus({ preventScroll: true });
});
