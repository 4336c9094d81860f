// The drawn sentences, whose words can be chosen and lit up.
import { byId, note } from "./dom.js";

const drawing = byId("drawing");
let words = []; // each with its `element`, its `token`, its `sentence` and its `place` in that

// A word's tooltip names all its labels, since those cannot have the focus themselves.
function describe(elements) {
  let entity = null; // the label of the name that the word is in
  for (const word of elements) {
    const cell = word.parentElement;
    if (!cell.querySelector(".entity-rest")) entity = cell.querySelector(".entity abbr");
    const phrase = cell.closest(".chunk")?.querySelector(".phrase abbr");
    const labels = [word.querySelector("abbr"), phrase, entity, ...cell.querySelectorAll(".relation abbr")];
    const lines = labels
      .filter((label) => label?.dataset.name)
      .map((label) => `${label.textContent}: ${label.dataset.name}`);
    if (lines.length) word.dataset.name = lines.join("\n");
  }
}

// `page` is the server's HTML for the same sentences.
export function draw(page, sentences) {
  const drawn = new DOMParser().parseFromString(page, "text/html").querySelector(".mbsp");
  for (const titled of drawn.querySelectorAll("[title]")) {
    if (titled.matches("abbr")) titled.dataset.name = titled.title;
    titled.removeAttribute("title");
  }
  const elements = drawn.querySelectorAll(".word");
  words = sentences.flatMap((sentence) =>
    sentence.tokens.map((token, place) => ({ token, sentence, place })),
  );
  words.forEach((word, number) => {
    word.element = Object.assign(elements[number], { tabIndex: 0, role: "link" });
  });
  describe(elements);
  drawing.replaceChildren(words.length ? drawn : note("There are no words yet."));
}

export const wordAt = (start) => words.find(({ token }) => token.start === start);

// Light up the words in these spans, each of which is [start, end], and no others.
export function light(spans, className = "lit") {
  for (const { element, token } of words) {
    element.classList.toggle(
      className,
      spans.some(([start, end]) => start < token.end && token.start < end),
    );
  }
}

export function reveal(spans) {
  light(spans, "marked");
  drawing.querySelector(".marked")?.scrollIntoView({ block: "center" });
}

// Calls `chosen(word, byKey)` on a click or Enter. Every other key is left to the browser.
export function watchWords(chosen) {
  function choose(event, byKey) {
    const cell = event.target.closest(".cell");
    if (cell)
      chosen(
        words.find(({ element }) => element.parentElement === cell),
        byKey,
      );
  }
  drawing.addEventListener("click", (event) => choose(event, false));
  drawing.addEventListener("keydown", (event) => {
    if (event.key === "Enter") choose(event, true);
  });
}
