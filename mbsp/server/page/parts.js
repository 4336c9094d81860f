// A long text is shown a part at a time, since a browser cannot draw a book at once.
import { byId } from "./dom.js";

const LONGEST = 20_000; // UTF-16 units
const BREAKS = [/\n[^\S\n]*\n/g, /\p{Ll}{4}[.?!]["”]?\s+(?=\p{Lu})|[。？！]/gu, /\n/g, /\s/g, /[^]/gu]; // the best first
const [bar, previous, next] = ["parts", "previous", "next"].map(byId);

function partEnd(text, from) {
  if (text.length - from <= LONGEST) return text.length;
  const middle = from + LONGEST / 2;
  const ending = text.slice(middle, from + LONGEST).replace(/[\ud800-\udbff]$/, "");
  for (const pattern of BREAKS) {
    const last = [...ending.matchAll(pattern)].at(-1);
    if (last) return middle + last.index + last[0].length;
  }
}

// Each part's text, and where it starts. That is counted in code points, like the server's offsets.
export function partsOf(text) {
  const parts = [];
  let [from, start] = [0, 0];
  do {
    const part = text.slice(from, partEnd(text, from));
    parts.push({ text: part, start });
    from += part.length;
    start += [...part].length;
  } while (from < text.length);
  return parts;
}

export function showParts(count, shown, choose) {
  bar.hidden = count === 1;
  byId("part").textContent = `Part ${shown + 1} of ${count}. Search and Download cover the whole text.`;
  Object.assign(previous, { disabled: shown === 0, onclick: () => choose(shown - 1) });
  Object.assign(next, { disabled: shown === count - 1, onclick: () => choose(shown + 1) });
}
