// The browser's side of a live page. htmx swaps in the fragments that the socket sends.

const root = document.documentElement;
const REFUSED = 4403;
const CLOSED_BY_US = [1000, 1005];
// Milliseconds. The server speaks at least every 15 seconds. A socket that is dead may never say so.
const SILENCE = 25_000, RETRY = 8000, GRACE = 2000;
let socket, reconnect;
// By the wall clock, which goes on while a phone sleeps.
let deadline = Date.now() + RETRY;

function isWatching() {
  return !document.hidden && root.dataset.socket !== "refused" && document.querySelector("[ws-connect]");
}

document.addEventListener("htmx:wsOpen", ({ detail }) => {
  // htmx leaves a socket open that was still connecting when it made another.
  if (socket !== detail.event.target) socket?.close();
  socket = detail.event.target;
  reconnect = detail.socketWrapper.reconnect;
});

document.addEventListener("htmx:wsClose", ({ detail: { event } }) => {
  if (CLOSED_BY_US.includes(event.code)) return;
  if (event.target === socket || socket?.readyState !== WebSocket.OPEN) {
    root.dataset.socket = event.code === REFUSED ? "refused" : "offline";
  }
});

document.addEventListener("htmx:wsAfterMessage", () => {
  root.dataset.socket = "live";
  deadline = Date.now() + SILENCE;
});

// Replacing a fragment with its like would lose a selection, or a click that has begun.
document.addEventListener("htmx:oobBeforeSwap", ({ detail }) => {
  const { digest } = detail.target.dataset;
  if (digest && digest === detail.fragment.firstElementChild.dataset.digest) detail.shouldSwap = false;
});

// A new socket's first message holds the whole of every fragment.
function watch() {
  if (!isWatching() || Date.now() < deadline) return false;
  root.dataset.socket = "offline";
  deadline = Date.now() + RETRY;
  reconnect?.();
  return true;
}

function wake() {
  if (!isWatching() || watch()) return;
  deadline = Date.now() + GRACE;
  reconnect?.();
}

setInterval(watch, 1000);
document.addEventListener("visibilitychange", wake);
addEventListener("online", wake);
addEventListener("offline", wake);
addEventListener("DOMContentLoaded", () => {
  htmx.config.wsReconnectDelay = (tries) => Math.min(500 * 2 ** tries, 5000);
});
