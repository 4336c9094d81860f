// Ties the page together: a text comes in, and its facts, names and drawing are shown.
import { Latest, ask, askText } from "./api.js";
import { byId } from "./dom.js";
import { draw, reveal, watchWords, wordAt } from "./drawing.js";
import { lessons, watchLessons } from "./lessons.js";
import { showFacts, showNames } from "./lists.js";
import { dismiss, warn } from "./notice.js";
import { chosenWord, closePanel, focusPanel, openPanel } from "./panel.js";
import { partsOf, showParts } from "./parts.js";
import { watchSaving } from "./saving.js";
import { search, watchPattern } from "./search.js";
import { watchText } from "./textbox.js";
import "./theme.js";
import "./tooltip.js";

const parsing = new Latest();
let parts = [];
let shown = { number: 0, text: "", start: 0, labels: null }; // the part that is drawn

const view = {
  text: "",
  inPart: (span) => span.map((offset) => offset - shown.start),
  visit(span) {
    const number = parts.findLastIndex(({ start }) => start <= span[0]);
    if (number === shown.number) reveal([view.inPart(span)]);
    else showPart(number, () => reveal([view.inPart(span)]));
  },
};

function explain(word, withFocus, stage) {
  openPanel(word, shown.text, shown.labels, stage);
  if (withFocus) focusPanel();
}

function analyse(text, signal) {
  const fields = { text, lessons: lessons() };
  return Promise.all([
    askText("parse", { ...fields, format: "html" }, signal),
    ask("parse", fields, signal),
    ask("facts", fields, signal).catch((error) => ({ facts: error.message })), // Not every model finds facts.
    shown.labels ?? ask("labels", undefined, signal),
  ]);
}

function showPart(number, afterwards = () => {}) {
  const { text, start } = parts[number];
  parsing.run(
    (signal) => analyse(text, signal),
    ([page, { sentences }, { facts }, labels]) => {
      shown = { number, text, start, labels };
      dismiss();
      closePanel();
      draw(page, sentences);
      showFacts(facts, (verb) => explain(verb, true, "facts"));
      showNames(text, sentences, labels.entity);
      showParts(parts.length, number, showPart);
      byId("results").classList.remove("stale");
      afterwards();
    },
    (cause) => {
      byId("results").classList.add("stale");
      warn(cause);
    },
  );
}

function refresh(afterwards) {
  showPart(Math.min(shown.number, parts.length - 1), afterwards);
  search(view);
}

watchWords(explain);
watchPattern(view);
watchSaving(view);
watchLessons(() => {
  const start = chosenWord()?.token.start;
  refresh(() => wordAt(start) && explain(wordAt(start), true));
});
watchText((text) => {
  const before = parts[0]?.text;
  [view.text, parts] = [text, partsOf(text)];
  if (parts[0].text !== before) shown.number = 0;
  refresh();
});
