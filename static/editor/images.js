// Screenshots: pasted, dropped or picked.

import { flush } from "./autosave.js";
import { limits } from "./copy.js";
import { byId, onClick } from "./page.js";
import { Refused, ofBrief, post, telling } from "./server.js";

const images = byId("images");

const attach = telling(async (files) => {
  for (const file of files) {
    if (file.size > limits.imageBytes) throw new Refused(limits.imageTooLarge);
    const fields = new FormData();
    fields.append("image", file);
    images.ariaBusy = "true";
    try {
      await flush();
      images.innerHTML = await post(ofBrief("images"), fields, { signal: null });
    } finally {
      images.ariaBusy = null;
    }
  }
  images.scrollIntoView({ block: "nearest" });
});

// A word processor puts a picture of its text on the clipboard, beside the text itself.
document.addEventListener("paste", (event) => {
  const { files, types } = event.clipboardData;
  if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
  event.preventDefault();
  attach([...files]);
});

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("editor").classList.toggle("dropping", name === "dragover");
    if (name === "drop") attach([...event.dataTransfer.files]);
  });
}

byId("picker").addEventListener("change", ({ target }) => {
  attach([...target.files]);
  target.value = "";
});

onClick("[data-image]", telling(async ({ dataset }) => {
  images.innerHTML = await post(ofBrief(`images/${dataset.image}/remove`));
  byId("picker").focus();
}));
