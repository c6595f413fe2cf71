// The Gemini CLI has no switch against a repository's GEMINI.md files. It looks for them with access(), which now says
// that they are not there. The agent's own commands still see them.
const files = require("node:fs/promises");
const { basename, resolve } = require("node:path");

const access = files.access;
files.access = (file, mode) => access(basename(String(file)) === "GEMINI.md" ? "" : file, mode);

// It also parses the repository's settings, though it does not use them, and stops if they are not valid JSON.
const blocking = require("node:fs");
const exists = blocking.existsSync;
const theirs = resolve(".gemini/settings.json");
blocking.existsSync = (file) => file !== theirs && exists(file);

require("node:module").syncBuiltinESMExports();
