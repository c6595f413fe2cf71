// opencode runs some plugins of the folder that it works in, whatever its switches say. So it works in its own settings
// folder, and this points its tools at the checkout.
import { resolve } from "node:path";

const checkout = process.env.TRIDENT_CHECKOUT;
const PLACE = { bash: "workdir", edit: "filePath", glob: "path", grep: "path", read: "filePath", write: "filePath" };
const PATCHED_FILE = /^(\*\*\* (?:Add File|Update File|Delete File|Move to):)(.+)$/gm;
const LONGEST_WAIT = 60;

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
