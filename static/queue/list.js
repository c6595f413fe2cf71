// The queue's list: taking in its changes, its filters, and moving through it.

const pane = document.getElementById("rows");
const filters = document.getElementById("filters");
const finder = document.getElementById("find");
// Milliseconds for which the list stays still after it was last touched, pointed at or scrolled.
const STILL_MS = 1200;
const SCROLLED = "trident.queue-scrolled";
// The list as the server last described it, which the page shows once it may move.
let newest;
let isPressed = false, touchedAt = -Infinity, timer;

const shown = () => document.getElementById("live-list");
const cards = () => [...pane.querySelectorAll("li[id^=decision] > a")];

function markPlace() {
  const row = document.getElementById(`decision-${document.getElementById("card")?.dataset.decision}`);
  row?.firstElementChild.setAttribute("aria-current", "true");
  const place = document.getElementById("place"), group = row?.parentElement;
  if (place) place.textContent = row ? `${[...group.children].indexOf(row) + 1} of ${group.dataset.total}` : "";
  for (const button of document.querySelectorAll("[data-step]")) button.disabled = !neighbour(button);
  return row;
}

function neighbour(button) {
  const all = cards();
  return all[all.findIndex((each) => each.ariaCurrent) + Number(button.dataset.step)];
}

function show() {
  clearTimeout(timer);
  if (!newest) return;
  if (isPressed || performance.now() - touchedAt < STILL_MS) {
    timer = setTimeout(show, 100);
    return;
  }
  const scroller = getComputedStyle(pane).overflowY === "auto" ? pane : document.scrollingElement;
  const edge = scroller === pane ? pane.getBoundingClientRect().top : 0;
  const topOf = (row) => row.getBoundingClientRect().top;
  const tops = [...pane.querySelectorAll("li")].map((row) => [row.id, topOf(row)]).filter(([, top]) => top >= edge);
  const focused = document.activeElement.closest("#rows li")?.id;
  const wasScrolled = scroller.scrollTop > 0;

  shown().replaceWith(newest.cloneNode(true));
  markPlace();
  const [id, top] = tops.find(([id]) => document.getElementById(id)) ?? [];
  if (id && wasScrolled) scroller.scrollTop += topOf(document.getElementById(id)) - top;
  document.getElementById(focused)?.firstElementChild.focus({ preventScroll: true });
}

// A row that has not changed since the socket's last message comes as an empty element with its id.
document.addEventListener("htmx:oobBeforeSwap", ({ detail }) => {
  if (detail.target.id !== "live-list") return;
  detail.shouldSwap = false;
  const list = detail.fragment.firstElementChild;
  for (const stub of list.querySelectorAll("li:empty")) stub.replaceWith(newest.querySelector(`#${stub.id}`));
  newest = list;
  show();
});

const POINTING = ["pointerdown", "pointermove", "pointerup", "pointercancel", "pointerleave", "wheel"];
for (const name of [...POINTING, "touchmove", "touchend", "touchcancel"]) {
  pane.addEventListener(name, (event) => {
    touchedAt = performance.now();
    isPressed = event.touches ? event.touches.length > 0 : name !== "pointerleave" && event.buttons > 0;
  }, { passive: true });
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-step]");
  if (button) neighbour(button).click();
});

// A search brings a list and a socket of its own.
document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target === pane) newest = undefined;
  markPlace();
});
filters.addEventListener("input", (event) => event.isComposing && event.stopImmediatePropagation(), true);
filters.addEventListener("compositionend", () => filters.requestSubmit());

function openFilters(isOpen) {
  filters.hidden = !isOpen;
  finder.ariaExpanded = isOpen;
  (isOpen ? filters.elements.q : finder).focus();
}

// Filters that are in force stay in sight, so that no decision is missed because of one.
const isFiltering = () => [...filters.elements].some((field) => field.value);
finder.addEventListener("click", (event) => openFilters(filters.hidden || isFiltering() || !event.detail));
filters.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.isComposing) return;
  event.preventDefault();
  for (const field of filters.elements) field.value = "";
  filters.requestSubmit();
  openFilters(false);
});

addEventListener("pagehide", () => sessionStorage.setItem(SCROLLED, pane.scrollTop));
pane.scrollTop = sessionStorage.getItem(SCROLLED);
const current = markPlace();
if (pane.scrollHeight > pane.clientHeight) current?.scrollIntoView({ block: "nearest" });
