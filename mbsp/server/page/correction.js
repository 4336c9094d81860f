// The forms that correct a word's tag, or the name that it is in.
import { element, problem } from "./dom.js";
import { teach } from "./lessons.js";

function choice(label, options, chosen) {
  const select = element(
    "select",
    "",
    ...options.map(([value, text]) => new Option(text, value, false, value === chosen)),
  );
  select.ariaLabel = label;
  return [element("label", "", element("span", "note", label), select), select];
}

// The label in hand may have come from a lesson, and so be unknown to the model.
function labelOptions(plainNames, current) {
  const all = Object.entries(current ? { [current]: "", ...plainNames } : plainNames);
  return all.map(([label, name]) => [label, name ? `${label}: ${name}` : label]);
}

function form(action, fields, words, labels) {
  const outcome = element("div");
  const made = element("form", "correction", ...fields, element("button", "", action), outcome);
  made.onsubmit = (event) => {
    event.preventDefault();
    teach(words, labels()).catch((error) => outcome.replaceChildren(problem(error.message)));
  };
  return made;
}

function tagForm({ token, place }, words, plainNames) {
  const [field, tag] = choice("Tag", labelOptions(plainNames, token.tag), token.tag);
  return form("Correct the tag", [field], words, () => ({
    tag: words.map((_, n) => (n === place ? tag.value : "")),
  }));
}

// The first and last word of each of a sentence's names.
function namesIn({ tokens, entities }) {
  return entities.map(({ type, start, end }) => ({
    type,
    first: tokens.findIndex((token) => token.start === start),
    last: tokens.findLastIndex((token) => token.end === end),
  }));
}

function nameForm({ sentence, place }, words, plainNames) {
  const names = namesIn(sentence);
  const current = names.find(({ first, last }) => first <= place && place <= last) ?? {
    type: "",
    first: place,
    last: place,
  };
  const places = words.map((word, n) => [n, word]);
  const [typeField, type] = choice(
    "Name",
    [["", "not a name"], ...labelOptions(plainNames, current.type)],
    current.type,
  );
  const [firstField, from] = choice("From", places.slice(0, place + 1), current.first);
  const [lastField, to] = choice("To", places.slice(place), current.last);
  return form("Correct the name", [typeField, firstField, lastField], words, () => {
    const [first, last, entity] = [Number(from.value), Number(to.value), words.map(() => "")];
    for (const name of names) {
      if (name.first <= last && first <= name.last) entity.fill("O", name.first, name.last + 1);
    }
    entity.fill(type.value ? `I-${type.value}` : "O", first, last + 1);
    if (type.value) entity[first] = `B-${type.value}`;
    return { entity };
  });
}

// `labels` are the model's, by kind. A model without tags or entities gets no form for them.
export function correctionForms(word, labels) {
  const words = word.sentence.tokens.map((token) => token.word ?? token.text); // “du” has the words de and le
  const forms = Object.entries({ tag: tagForm, entity: nameForm }).filter(
    ([kind]) => Object.keys(labels[kind]).length,
  );
  return forms.map(([kind, make]) => make(word, words, labels[kind]));
}
