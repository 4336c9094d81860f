// Finding a pattern in the whole text.
import { Latest, ask } from "./api.js";
import { byId, counted, element, note, problem } from "./dom.js";
import { lessons } from "./lessons.js";
import { fillList, row } from "./lists.js";

const [input, outcome, list] = ["pattern", "outcome", "matches"].map(byId);
const searching = new Latest();

export const pattern = () => input.value.trim();

function report(...message) {
  outcome.replaceChildren(...message);
  list.replaceChildren();
}

// `view` has the `text`, `inPart(span)` for a span's place in the part that is shown, and `visit(span)`.
export function search(view) {
  if (!pattern()) {
    searching.cancel();
    return report();
  }
  function showMatch({ start, end, text, groups }) {
    const parts = groups
      .filter((group) => group.text)
      .map((group) => (group.name ? `${group.name}: ` : "") + group.text);
    const words = element("span", "", `${text} `, element("span", "note", parts.join(" · ")));
    return row(
      () => [view.inPart([start, end])],
      () => view.visit([start, end]),
      words,
    );
  }
  searching.run(
    (signal) => ask("search", { text: view.text, pattern: pattern(), lessons: lessons() }, signal),
    ({ matches }) => {
      report(note(counted(matches.length, "match", "matches")));
      fillList(list, matches, showMatch);
    },
    (cause) => report(problem(cause)),
  );
}

export function watchPattern(view) {
  input.form.onsubmit = (event) => {
    event.preventDefault();
    search(view);
  };
  input.oninput = () => {
    if (!pattern()) search(view);
  };
}
