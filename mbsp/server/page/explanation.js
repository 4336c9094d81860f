// One decision, in sentences.
import { element, note } from "./dom.js";

// A remembered example beside the words in hand, with the differences marked.
function showWindow(places) {
  function line(title, key) {
    const cells = places.map((place) => {
      const cell = element("td", place.differs ? "differs" : "", place[key]);
      cell.dataset.name = place.place;
      return cell;
    });
    return element("tr", "", element("th", "", title), ...cells);
  }
  return element("table", "window", line("here", "here"), line("remembered", "remembered"));
}

function showReason({ text, weight, because, window }) {
  const side = weight < 0 ? "against" : "for";
  const reason = element(
    "li",
    "",
    element("span", `weight ${side}`, `${side} ${Math.abs(weight).toFixed(1)}`),
  );
  reason.append(` ${text}`, ...(window.length ? [showWindow(window)] : []), ...because.map(note));
  return reason;
}

export function showDecision({ summary, notes, reasons }, isOpen) {
  const details = element("details", "decision", element("summary", "", summary));
  details.append(...notes.map((text) => element("p", "decided", text)));
  details.append(element("ul", "reasons", ...reasons.map(showReason)));
  details.open = isOpen;
  return details;
}
