// opencode runs some plugins of the folder that it works in, whatever its switches say. So it works in its own settings
// folder, and this points its tools at the checkout. It also sets the limits that opencode lacks.
import { writeSync } from "node:fs";
import { resolve } from "node:path";

const checkout = process.env.TRIDENT_CHECKOUT;
const PLACE = { bash: "workdir", edit: "filePath", glob: "path", grep: "path", read: "filePath", write: "filePath" };
const PATCHED_FILE = /^(\*\*\* (?:Add File|Update File|Delete File|Move to):)(.+)$/gm;
const LONGEST_WAIT = 60;
const MAX_TURNS = Number(process.env.TRIDENT_MAX_TURNS);
const MAX_CUTS = 3;
let turns = 0;
let cuts = 0;

function giveUp(name, message) {
  writeSync(1, `\n${JSON.stringify({ type: "error", error: { name, data: { message } } })}\n`);
  process.exit(1);
}

// Left alone, it retries for a minute, or sleeps for as many hours as the service asks.
async function fetchWithShortWaits(...request) {
  const response = await fetch(...request);
  const asked = Number(response.headers.get("retry-after"));
  if (response.ok || (asked > 0 && asked <= LONGEST_WAIT)) return response;
  const headers = new Headers(response.headers);
  headers.set("retry-after-ms", "300");
  return new Response(response.body, { status: response.status, statusText: response.statusText, headers });
}

export const Trident = async () => ({
  async config({ provider, mcp }) {
    for (const { options } of Object.values(provider)) options.fetch = fetchWithShortWaits;
    for (const server of Object.values(mcp)) server.cwd = checkout;
  },
  // It has no limit on turns, and asks again without end while answers break off.
  async event({ event: { properties: { part } = {} } }) {
    if (part?.type !== "step-finish") return;
    cuts = part.reason === "unknown" ? cuts + 1 : 0;
    if (cuts >= MAX_CUTS) giveUp("StreamCut", "The model's answers broke off.");
    if (++turns >= MAX_TURNS && part.reason !== "stop") giveUp("TooManyTurns", "");
  },
  async "experimental.chat.system.transform"(_, { system }) {
    const surroundings = `<env>\n  Working directory: ${checkout}, a git repository\n</env>`;
    system.forEach((text, index) => (system[index] = text.replace(/<env>.*?<\/env>/s, () => surroundings)));
  },
  async "tool.execute.before"({ tool }, { args }) {
    if (tool in PLACE) args[PLACE[tool]] = resolve(checkout, args[PLACE[tool]] ?? ".");
    if (tool === "apply_patch") {
      args.patchText = args.patchText.replace(PATCHED_FILE, (_, verb, file) => `${verb} ${resolve(checkout, file.trim())}`);
    }
  },
});
