// The copy in the browser. It is written with each edit, and removed once the server has that edit.

import { copy, user } from "./copy.js";

const PREFIX = `trident:brief:${user}:`;

// Storage may be full, or switched off.
function stored(use) {
  try {
    return use(localStorage) ?? true;
  } catch {
    return false;
  }
}

export const keep = (pack) => stored((storage) => storage.setItem(PREFIX + copy.tab, pack));

// The request for a draft is no part of the brief, so it waits here until it has been sent.
export const keepWish = (words) => stored((storage) => storage.setItem(`trident:wish:${user}`, words));
export const keptWish = () => stored((storage) => storage.getItem(`trident:wish:${user}`) ?? "") || "";

export function forget({ tab, sequence }) {
  stored((storage) => {
    if (JSON.parse(storage.getItem(PREFIX + tab))?.sequence <= sequence) storage.removeItem(PREFIX + tab);
  });
}

// What other tabs left unsaved, of this brief or of one that never reached the server.
export function leftBehind() {
  const entries = stored(Object.entries) || [];
  const copies = entries.filter(([key]) => key.startsWith(PREFIX)).map(([, pack]) => JSON.parse(pack));
  return copies.filter(({ brief, tab }) => tab !== copy.tab && (brief === null || brief === copy.brief));
}
