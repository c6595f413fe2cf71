// Prints the shell line with which the runtime would confine a command. Its SandboxManager is not used, because that
// starts proxies of its own, and a room's only network is Trident's gateway.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { runtime, platform, policy } = JSON.parse(readFileSync(0, "utf8"));
const [module, wrap] = {
  darwin: ["macos-sandbox-utils.js", "wrapCommandWithSandboxMacOS"],
  linux: ["linux-sandbox-utils.js", "wrapCommandWithSandboxLinux"],
}[platform];
const library = await import(pathToFileURL(`${runtime}/dist/sandbox/${module}`));
process.stdout.write(await library[wrap](policy));
