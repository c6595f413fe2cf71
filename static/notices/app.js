// Keeps the app's badge and the device's notices in step with the queue.

export const startWorker = () => navigator.serviceWorker?.register("/worker.js");

async function clearClosedCards() {
  const registration = await navigator.serviceWorker?.getRegistration();
  const shown = (await registration?.getNotifications?.()) ?? [];
  if (!shown.length) return;
  const { open } = await (await fetch("/notices/open")).json();
  for (const notice of shown) {
    const { cards } = notice.data;
    if (notice.silent || (cards.length && !cards.some((card) => open.includes(card)))) notice.close();
  }
}

let count;

function catchUp() {
  const counter = document.querySelector("[data-open-decisions]");
  const now = counter && Number(counter.dataset.openDecisions || counter.textContent);
  if (now === null || now === count) return;
  count = now;
  // Either fails when it is not allowed or the device is offline, and the next change tries again.
  Promise.allSettled([navigator.setAppBadge?.(count), clearClosedCards()]);
}

new MutationObserver(catchUp).observe(document.body, { subtree: true, childList: true, attributeFilter: ["data-open-decisions"] });
document.addEventListener("visibilitychange", () => {
  count = undefined;
  if (!document.hidden) catchUp();
});
catchUp();
if (matchMedia("(display-mode: standalone)").matches) startWorker();
