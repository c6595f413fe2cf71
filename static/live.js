// The browser's side of a live page. htmx swaps in the fragments that the socket sends.

const root = document.documentElement;
const REFUSED = 4403;
const CLOSED_BY_US = [1000, 1005];
let socket, reconnect;
let following = [];

function tails() {
  return [...document.querySelectorAll(".tail")];
}

function scrollToEnd(element) {
  element.scrollTop = element.scrollHeight;
}

document.addEventListener("htmx:wsOpen", ({ detail }) => {
  socket = detail.event.target;
  reconnect = detail.socketWrapper.reconnect;
});

document.addEventListener("htmx:wsClose", ({ detail: { event } }) => {
  if (CLOSED_BY_US.includes(event.code)) return;
  if (event.target === socket || socket?.readyState !== WebSocket.OPEN) {
    root.dataset.socket = event.code === REFUSED ? "refused" : "offline";
  }
});

document.addEventListener("htmx:wsBeforeMessage", () => {
  following = tails().filter((tail) => tail.scrollHeight - tail.scrollTop - tail.clientHeight < 24);
});

document.addEventListener("htmx:wsAfterMessage", () => {
  root.dataset.socket = "live";
  following.forEach(scrollToEnd);
});

// Replacing a fragment with its like would lose a selection, or a click that has begun.
document.addEventListener("htmx:oobBeforeSwap", ({ detail }) => {
  if (detail.fragment.firstElementChild.dataset.digest === detail.target.dataset.digest) detail.shouldSwap = false;
});

// A socket can die unnoticed while a phone sleeps, and htmx waits longer after each failed try.
function wake() {
  if (!document.hidden) reconnect?.();
}
document.addEventListener("visibilitychange", wake);
addEventListener("online", wake);
addEventListener("DOMContentLoaded", () => {
  htmx.config.wsReconnectDelay = (tries) => Math.min(500 * 2 ** tries, 5000);
});

tails().forEach(scrollToEnd);
document.querySelector(".queue [aria-current]")?.scrollIntoView({ block: "nearest" });
