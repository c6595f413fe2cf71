// Gaps, fixes and deferrals: their numbers and their links. Nothing here touches the page.

export const LETTERS = { gaps: "G", fixes: "F", out_of_scope: "O" };
export const LISTS = Object.keys(LETTERS);

export const everyItem = (form) => LISTS.flatMap((part) => form[part]);
export const linkers = (form) => [...form.fixes, ...form.out_of_scope];
export const find = (form, id) => everyItem(form).find((item) => item.id === id);
export const partOf = (form, item) => LISTS.find((part) => form[part].includes(item));

export function uncovered(form) {
  const covered = new Set(linkers(form).flatMap((item) => item.gaps));
  return form.gaps.map((gap) => gap.id).filter((id) => !covered.has(id));
}

// A new fix or deferral is for the first gap that has none. Failing that, a fix goes on from the one above it.
export function likelyGaps(form, part, above = form[part].at(-1)) {
  if (part === "gaps") return [];
  const open = uncovered(form).slice(0, 1);
  return open.length || part !== "fixes" ? open : [...(above?.gaps ?? [])];
}

// Links follow their gaps. A link to no gap keeps its number free, so that it cannot come to mean another.
export function renumber(form) {
  const known = new Set(form.gaps.map((gap) => gap.id));
  const dangling = new Set(linkers(form).flatMap((item) => item.gaps).filter((id) => !known.has(id)));
  const renamed = new Map();
  for (const part of LISTS) {
    let number = 0;
    for (const item of form[part]) {
      do number++;
      while (dangling.has(LETTERS[part] + number));
      renamed.set(item.id, LETTERS[part] + number);
      item.id = LETTERS[part] + number;
    }
  }
  for (const item of linkers(form)) {
    const gaps = item.gaps.map((id) => renamed.get(id) ?? id);
    item.gaps = gaps.sort((one, other) => one.slice(1) - other.slice(1));
  }
}

export function add(form, part, item, at = form[part].length) {
  form[part].splice(at, 0, Object.assign(item, { id: item.id ?? "", gaps: item.gaps ?? [] }));
  renumber(form);
  return item;
}

export function remove(form, item) {
  const list = form[partOf(form, item)];
  list.splice(list.indexOf(item), 1);
  for (const other of linkers(form)) unlink(other, item.id);
  renumber(form);
}

export function move(form, item, step) {
  const list = form[partOf(form, item)], from = list.indexOf(item);
  if (!list[from + step]) return;
  list.splice(from + step, 0, ...list.splice(from, 1));
  renumber(form);
}

export const link = (item, gap) => (item.gaps = [...new Set([...item.gaps, gap])]);
export const unlink = (item, gap) => (item.gaps = item.gaps.filter((id) => id !== gap));

// "Round once (G1, G3)" names its links as it would in the text.
export function typedLinks(form, text) {
  const typed = text.slice(-200).match(/ ?\((G\d{1,4}(?:, ?G\d{1,4})*)\)$/i);
  const gaps = [...new Set(typed?.[1].toUpperCase().split(/, ?/))];
  return typed && gaps.every((id) => find(form, id)) ? { text: text.slice(0, -typed[0].length), gaps } : null;
}
