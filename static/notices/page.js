// Turns on notices for this browser, and offers its time zone.

import { startWorker } from "./app.js";

const form = document.getElementById("this-device");
const button = form.querySelector("button");

function say(state) {
  for (const line of form.querySelectorAll("[data-when]")) line.hidden = line.dataset.when !== state;
  button.hidden = state === "unsupported";
  button.ariaBusy = null;
}

function deviceName() {
  const named = (names) => Object.keys(names).find((name) => names[name].test(navigator.userAgent));
  const browser = named({ Firefox: /Firefox/, Edge: /Edg/, Chrome: /Chrome/, Safari: /Safari/ });
  const system = named({ Android: /Android/, iPhone: /iPhone/, iPad: /iPad/, Mac: /Mac/, Windows: /Windows/, Linux: /Linux/ });
  return [browser, system].filter(Boolean).join(" on ");
}

async function subscribe() {
  if ((await Notification.requestPermission()) !== "granted") return say("denied");
  const { pushManager } = await navigator.serviceWorker.ready;
  // One that the server no longer lists may be gone, or made for another key.
  await (await pushManager.getSubscription())?.unsubscribe();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: form.dataset.key });
  const { endpoint, keys } = subscription.toJSON();
  for (const [name, value] of Object.entries({ endpoint, ...keys, name: deviceName() })) form.elements[name].value = value;
  form.submit();
}

async function markThisDevice() {
  const subscription = await (await startWorker()).pushManager?.getSubscription();
  if (!subscription) return;
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(subscription.endpoint));
  const digest = Array.from(new Uint8Array(hash), (byte) => byte.toString(16).padStart(2, "0")).join("");
  const mark = document.querySelector(`[data-digest="${digest}"] [data-here]`);
  if (mark) [mark.hidden, form.hidden] = [false, true];
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  subscribe().catch(() => say("failed"));
});

if (!navigator.serviceWorker || !window.PushManager) say("unsupported");
if (navigator.serviceWorker) markThisDevice().catch(() => say("unsupported"));

// Browsers still give some zones an older name than the server's list has.
const zone = document.querySelector("[data-guess-zone] [name=zone]");
const nameOf = (timeZone) => Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
const isHere = ({ value }) => {
  try {
    return nameOf(value) === nameOf();
  } catch {
    return false;
  }
};
const options = [...(zone?.options ?? [])];
const here = options.find(({ value }) => value === nameOf()) ?? options.find(isHere);
if (here) here.selected = true;
