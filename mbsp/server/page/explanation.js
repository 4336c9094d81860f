// One decision, in sentences.
import { element } from "./dom.js";

// A remembered example beside the words in hand, with the differences marked.
function showWindow(places) {
  const head = element("tr", "", ...["", "here", "remembered"].map((title) => element("th", "", title)));
  const rows = places.map(({ place, here, remembered, differs }) =>
    element(
      "tr",
      differs ? "differs" : "",
      element("th", "", place),
      element("td", "", here),
      element("td", "", remembered),
    ),
  );
  return element("table", "window", head, ...rows);
}

function showReason({ text, weight, because, window }) {
  const side = weight < 0 ? "against" : "for";
  const body = element("div", "", text, ...because.map((cause) => element("p", "note", cause)));
  if (window.length) body.append(showWindow(window));
  return element("li", "", element("span", `weight ${side}`, `${side} ${Math.abs(weight).toFixed(1)}`), body);
}

export function showDecision({ summary, notes, reasons }, isOpen) {
  const details = element("details", "decision", element("summary", "", summary));
  details.append(...notes.map((text) => element("p", "decided", text)));
  details.append(element("ul", "reasons", ...reasons.map(showReason)));
  details.open = isOpen;
  return details;
}
