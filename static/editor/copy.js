// The working copy. After an edit in one view, the other view's value is null until the server supplies it.

import { byId } from "./page.js";

const start = JSON.parse(byId("start").textContent);

export const { limits, user } = start;

export const copy = {
  ...start.state,
  tab: crypto.getRandomValues(new BigUint64Array(2)).join("-"),
  // Counts edits, so that the server can tell a late save from a new one.
  sequence: 0,
  // Counts the times that items may have got other ids, which puts an earlier lint out of date.
  shape: 0,
};

const events = new EventTarget();

// "edit": the writer changed something. "shape": the views must be drawn again. "load": the text was replaced.
export const on = (name, act) => events.addEventListener(name, () => act());
export const tell = (name) => events.dispatchEvent(new Event(name));

export function edited(changes = {}) {
  Object.assign(copy, changes).sequence++;
  tell("edit");
}

export function reshaped() {
  copy.shape++;
  tell("shape");
}

export function load(state) {
  Object.assign(copy, state);
  tell("load");
  reshaped();
}

export function packed() {
  const { brief, project, intended, version, tab, sequence, source, form } = copy;
  const whole = { brief, project, intended, version, tab, sequence, ...(source === null ? { form } : { source }) };
  return JSON.stringify(whole, (key, value) => (key === "html" ? undefined : (value?.toWellFormed?.() ?? value)));
}

// The server judges the limit itself, but will not read a request that is far past it.
export const isFarTooLarge = (pack) => pack.length > limits.bytes / 2 && new Blob([pack]).size > 2.5 * limits.bytes;
