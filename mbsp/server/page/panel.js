// The panel that explains the chosen word, and lets the user correct it.
import { Latest, ask } from "./api.js";
import { correctionForms } from "./correction.js";
import { byId, note, problem } from "./dom.js";
import { showDecision } from "./explanation.js";
import { lessons } from "./lessons.js";

const [panel, title, decided, forms] = ["panel", "panel-title", "decisions", "forms"].map(byId);
const explaining = new Latest();
let chosen = null;

export const chosenWord = () => chosen;
export const focusPanel = () => title.focus({ preventScroll: true });

// What the word itself is comes before how it is linked, unless one stage is asked about.
function ordered(decisions, { token }, stage) {
  const first = [stage, ...(token.entity && token.entity !== "O" ? ["entities"] : []), "tagger", "facts"];
  const rank = (decision) => (first.includes(decision.stage) ? first.indexOf(decision.stage) : first.length);
  return decisions.toSorted((a, b) => rank(a) - rank(b));
}

export function openPanel(word, text, labels, stage) {
  chosen?.element.classList.remove("chosen");
  chosen = word;
  word.element.classList.add("chosen");
  title.textContent = `“${word.token.text}”`;
  decided.replaceChildren(note("Asking the server…"));
  forms.replaceChildren(...correctionForms(word, labels));
  panel.hidden = false;
  panel.scrollTop = 0;
  word.element.scrollIntoView({ block: "nearest" }); // The page's scroll padding keeps it clear of the panel.
  explaining.run(
    (signal) => ask("explain", { text, at: word.token.start, lessons: lessons() }, signal),
    ({ decisions }) => {
      const shown = ordered(decisions, word, stage).map((decision, place) =>
        showDecision(decision, place === 0),
      );
      decided.replaceChildren(...(shown.length ? shown : [note("Nothing was decided about this word.")]));
    },
    (cause) => decided.replaceChildren(problem(cause)),
  );
}

export function closePanel() {
  explaining.cancel();
  if (panel.contains(document.activeElement)) chosen.element.focus({ preventScroll: true });
  chosen?.element.classList.remove("chosen");
  chosen = null;
  panel.hidden = true;
}

byId("close").onclick = closePanel;
addEventListener("keydown", ({ key }) => {
  if (key === "Escape") closePanel();
});
