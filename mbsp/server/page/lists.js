// What was found, as lists whose rows light up their words.
import { button, byId, element, note } from "./dom.js";
import { light, reveal, wordAt } from "./drawing.js";

const ROWS_AT_ONCE = 100;
const STATUSES = {
  asserted: "The text says that it is so.",
  negated: "The text says that it is not so.",
  possible: "The text leaves it open: it may happen, or is planned, wished or asked.",
  reported: "The text gives it as someone else’s claim.",
};

// A row lights up `spans()` while it has the pointer or the focus.
export function row(spans, onclick, ...children) {
  const made = button("row", onclick, ...children);
  made.onpointerenter = made.onfocus = () => light(spans());
  made.onpointerleave = made.onblur = () => light([]);
  return made;
}

// Fill a list with what `show` makes of each item, the later ones only on request.
export function fillList(list, items, show, from = 0) {
  const stop = from + ROWS_AT_ONCE;
  if (from === 0) list.replaceChildren();
  list.append(...items.slice(from, stop).map((item) => element("li", "", ...[show(item)].flat())));
  if (stop >= items.length) return;
  const more = element("li", "", button("quiet", showMore, "Show more"));
  list.append(more);
  function showMore() {
    more.remove();
    fillList(list, items, show, stop);
    list.children[stop].querySelector("button").focus();
  }
}

function spansOf(fact) {
  const spans = [
    [fact.subject_start, fact.subject_end],
    [fact.verb_start, fact.verb_start + 1],
    [fact.object_start, fact.object_end],
    ...fact.extras.map(({ start, end }) => [start, end]),
  ];
  return spans.filter(([start]) => start !== null);
}

function showFact(fact, explain) {
  const spans = spansOf(fact);
  const extras = fact.extras.map(({ text }) => text).concat(fact.source ? `according to ${fact.source}` : []);
  const found = row(
    () => spans,
    () => reveal(spans),
    element("span", `status ${fact.status}`, fact.status),
    element(
      "span",
      "",
      `${fact.subject ?? ""} `,
      element("b", "", fact.negated ? `not ${fact.predicate}` : fact.predicate),
      ` ${fact.object ?? ""} `,
      element("span", "note", extras.join(" · ")),
    ),
  );
  found.firstChild.dataset.name = STATUSES[fact.status];
  const verb = wordAt(fact.verb_start);
  return verb ? [found, button("quiet", () => explain(verb), "Why?")] : found;
}

// `explain(word)` is asked to explain a fact by its verb. A string in place of the facts says why there are none.
export function showFacts(facts, explain) {
  const list = byId("facts");
  if (Array.isArray(facts) && facts.length) fillList(list, facts, (fact) => showFact(fact, explain));
  else list.replaceChildren(element("li", "", note(Array.isArray(facts) ? "No facts were found." : facts)));
}

function namesOf(text, sentences) {
  const [characters, names] = [[...text], new Map()];
  for (const { type, start, end } of sentences.flatMap(({ entities }) => entities)) {
    const name = characters.slice(start, end).join("").replace(/\s+/g, " ");
    const key = `${type} ${name}`;
    if (!names.has(key)) names.set(key, { name, type, spans: [] });
    names.get(key).spans.push([start, end]);
  }
  return [...names.values()];
}

export function showNames(text, sentences, plainNames) {
  const names = namesOf(text, sentences);
  fillList(byId("names"), names, ({ name, type, spans }) => {
    const label = element(
      "span",
      "note",
      plainNames[type] || type,
      spans.length > 1 ? ` ×${spans.length}` : "",
    );
    return row(
      () => spans,
      () => reveal(spans),
      element("span", "", `${name} `, label),
    );
  });
  if (!names.length) byId("names").append(element("li", "", note("No names were found.")));
}
