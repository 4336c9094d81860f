// The user's corrections. They stay in this browser, and go along with each request.
// Each is a line of a lessons file: a sentence's words, and a list of labels in which "" says nothing.
import { ask } from "./api.js";
import { button, byId, element } from "./dom.js";
import { download } from "./files.js";
import { Stored } from "./stored.js";

const kept = new Stored("localStorage", "lessons", []);
let changed = () => {};

export const lessons = () => kept.value;
const isOf = (words) => (lesson) => JSON.stringify(lesson.words) === JSON.stringify(words);
const without = (words) => lessons().filter((lesson) => !isOf(words)(lesson));

function keep(all) {
  kept.value = all;
  showLessons();
  changed();
}

// Add to what a sentence has been taught. `labels` has a list for "tag", for "entity" or for both.
export async function teach(words, labels) {
  const lesson = lessons().find(isOf(words)) ?? { words };
  const additions = Object.entries(labels).map(([layer, values]) => [
    layer,
    values.map((value, place) => value || (lesson[layer]?.[place] ?? "")),
  ]);
  const all = [...without(words), { ...lesson, ...Object.fromEntries(additions) }];
  await ask("parse", { text: "", lessons: all }); // What the server refuses is not kept.
  keep(all);
}

function summary({ words, tag = [], entity = [] }) {
  const said = tag.flatMap((label, place) => (label ? `“${words[place]}” is ${label}` : []));
  entity.forEach((label, first) => {
    if (label === "O") said.push(`“${words[first]}” is not in a name`);
    if (!label.startsWith("B-")) return;
    let stop = first + 1;
    while (entity[stop]?.startsWith("I-")) stop += 1;
    said.push(`“${words.slice(first, stop).join(" ")}” is ${label.slice(2)}`);
  });
  return said.join("; ");
}

function showLessons() {
  const rows = lessons().map((lesson) => {
    const said = element(
      "span",
      "row",
      element("span", "", `${summary(lesson)} `, element("span", "note", lesson.words.join(" "))),
    );
    return element(
      "li",
      "",
      said,
      button("quiet", () => keep(without(lesson.words)), "Forget"),
    );
  });
  byId("lessons").replaceChildren(...rows);
  byId("corrections").hidden = !rows.length;
}

export function watchLessons(callback) {
  changed = callback;
  byId("download-lessons").onclick = () =>
    download(
      "lessons.jsonl",
      lessons()
        .map((lesson) => `${JSON.stringify(lesson)}\n`)
        .join(""),
    );
  showLessons();
}
