// Requests, and the banners that say why one failed.

import { copy, isFarTooLarge, limits } from "./copy.js";
import { byId } from "./page.js";

const PATIENCE = 30_000;

export class Refused extends Error {}
export class Unreachable extends Error {}

// Read each time, because signing in again changes it.
export const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";

export const ofBrief = (path) => `briefs/${copy.brief}/${path}`;
export const ofProject = (path) => `projects/${encodeURIComponent(copy.project)}/${path}`;

export const get = (path, query = {}) => request(`${path}?${new URLSearchParams(query)}`, {});

export async function post(path, fields = {}, options = {}) {
  if (fields.copy && isFarTooLarge(fields.copy)) throw new Refused(limits.tooLarge);
  const body = fields instanceof FormData ? fields : new URLSearchParams(fields);
  return request(path, { method: "POST", body, headers: { "X-CSRFToken": csrfToken() }, ...options });
}

// Gives the answer's JSON, or else its HTML.
async function request(path, options) {
  let response, answer;
  try {
    response = await fetch(`/editor/${path}`, { redirect: "manual", signal: AbortSignal.timeout(PATIENCE), ...options });
    answer = await (response.headers.get("Content-Type") === "application/json" ? response.json() : response.text());
  } catch {
    response = Response.error();
  }
  const answered = response.ok || answer?.refused !== undefined;
  const signedOut = !answered && (response.type === "opaqueredirect" || response.status === 403);
  byId("signed-out").hidden = !signedOut;
  byId("away").hidden = answered || signedOut;
  if (!answered) throw new Unreachable("That needs the server, which cannot be reached or has signed you out.");
  if (!response.ok) throw new Refused(answer.refused);
  return answer;
}

export function refuse(message) {
  byId("refused").querySelector("span").textContent = message;
  byId("refused").hidden = !message;
}

function unlessFailed(error) {
  if (!(error instanceof Refused || error instanceof Unreachable)) throw error;
}

// For what the writer asked for: if it fails, they are told why.
export const telling = (act, say = refuse) => async (...given) => {
  say("");
  try {
    return await act(...given);
  } catch (error) {
    unlessFailed(error);
    say(error.message);
  }
};

// For what the page does by itself.
export const quietly = (act) => telling(act, () => {});

byId("refused").querySelector("button").addEventListener("click", () => refuse(""));
