import { element, post } from "./common.js";

const NEIGHBORS_SHOWN = 3;
const TYPING_PAUSE = 300; // milliseconds
const [form, input, status, drawing, why] = ["form", "text", "status", "drawing", "why"].map((id) =>
  document.getElementById(id),
);
const latest = {};
let drawnText = "";

// The response's body; or null if it failed, or if a later call has overtaken it.
async function ask(path, body) {
  const call = (latest[path] = {});
  try {
    const response = await post(path, JSON.stringify(body));
    const text = await response.text();
    if (latest[path] !== call) return null;
    status.textContent = response.ok ? "" : JSON.parse(text).detail;
    return response.ok ? text : null;
  } catch {
    status.textContent = "The server does not answer.";
    return null;
  }
}

async function parse() {
  const text = input.value;
  const page = await ask("parse", { text, format: "html" });
  if (page === null) return;
  drawnText = text;
  latest.explain = null;
  drawing.replaceChildren(new DOMParser().parseFromString(page, "text/html").querySelector(".mbsp"));
  for (const word of drawing.querySelectorAll(".word")) Object.assign(word, { tabIndex: 0, role: "button" });
  why.replaceChildren(element("p", "note", "Click a word to see the stored instances behind its labels."));
}

async function explain(word) {
  drawing.querySelector(".chosen")?.classList.remove("chosen");
  word.classList.add("chosen");
  const answer = await ask("explain", { text: drawnText, at: Number(word.dataset.start) });
  if (answer === null) return;
  const { decisions } = JSON.parse(answer);
  why.replaceChildren(...decisions.map(showDecision));
  if (!decisions.length) why.append(element("p", "note", "No stage decided anything about this word."));
}

const named = (label) => label || "none";
const percent = (share) => `${(100 * share).toFixed(1)}%`;

function showDecision(decision, place) {
  const { stage, head, focus, label, confidence, alternatives, neighbors } = decision;
  const summary = element("summary", "", element("span", "note", stage), ` ${head ? `${head} → ` : ""}${focus} `);
  summary.append(element("b", "", named(label)), ` ${percent(confidence)}`);
  const others = Object.entries(alternatives).map(([other, share]) => `${named(other)} ${percent(share)}`);
  const details = element("details", "", summary);
  details.open = place === 0;
  if (others.length) details.append(element("p", "note", `Otherwise: ${others.join(", ")}`));
  details.append(...neighbors.slice(0, NEIGHBORS_SHOWN).map(showNeighbor));
  const rest = neighbors.slice(NEIGHBORS_SHOWN);
  if (rest.length) {
    details.append(element("details", "", element("summary", "note", `${rest.length} more`), ...rest.map(showNeighbor)));
  }
  return details;
}

function showNeighbor({ features, distance, counts, source, pass }) {
  const commonest = Object.entries(counts).sort((a, b) => b[1] - a[1]).slice(0, 3);
  const seen = commonest.map(([label, count]) => `${named(label)} ×${count.toLocaleString("en")}`).join(", ");
  const origin = [`distance ${distance.toFixed(2)}`, pass, source].filter(Boolean).join(" · ");
  const values = features.map(({ name, value, query, matches }) =>
    element("span", matches ? "same" : "other", element("small", "", name), ` ${value}${matches ? "" : ` ≠ ${query}`}`),
  );
  const heading = element("p", "", element("b", "", seen), " ", element("span", "note", origin));
  return element("div", "neighbor", heading, element("p", "features", ...values));
}

let timer;
input.oninput = () => {
  clearTimeout(timer);
  timer = setTimeout(parse, TYPING_PAUSE);
};
form.onsubmit = (event) => {
  event.preventDefault();
  clearTimeout(timer);
  parse();
};
drawing.onclick = ({ target }) => target.closest(".word") && explain(target.closest(".word"));
drawing.onkeydown = (event) => event.key === "Enter" && drawing.onclick(event);
parse();
