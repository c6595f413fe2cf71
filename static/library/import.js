// The server refuses a huge request whole. So a file over the limit travels as its name alone, and the others get in.

const input = document.getElementById("files");
const FORM_BYTES = 64 * 1024;

function fits(file) {
  return file.size <= input.dataset.fileBytes;
}

input?.addEventListener("change", () => {
  const { count, requestBytes } = input.dataset;
  const sent = [...input.files].filter(fits);
  const tooMuch = sent.length > count || sent.reduce((sum, file) => sum + file.size, FORM_BYTES) > requestBytes;
  input.setCustomValidity(tooMuch ? `One import takes up to ${count} files and ${requestBytes / 2 ** 20} MB. Choose fewer.` : "");
  input.reportValidity();
});

input?.form.addEventListener("formdata", ({ formData }) => {
  formData.delete("files");
  for (const file of input.files) {
    if (fits(file)) formData.append("files", file);
    else formData.append("too_large", file.name);
  }
});
