// The Gemini CLI has no switch against a repository's GEMINI.md files. It looks for them with access(), which now says
// that they are not there. The agent's own commands still see them.
const files = require("node:fs/promises");
const { basename } = require("node:path");

const access = files.access;
files.access = (file, mode) => access(basename(String(file)) === "GEMINI.md" ? "" : file, mode);
require("node:module").syncBuiltinESMExports();
