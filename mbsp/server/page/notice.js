// One message at the top of the window, wherever the page is scrolled to.
import { byId } from "./dom.js";

const SHOWN_FOR = 2500; // milliseconds, unless it tells of a failure
let timer;

function show(text, className) {
  clearTimeout(timer);
  Object.assign(byId("notice"), { className, hidden: false });
  byId("notice-text").textContent = text;
}

export function dismiss() {
  byId("notice").hidden = true;
}

export const warn = (text) => show(text, "problem");

export function tell(text) {
  show(text, "");
  timer = setTimeout(dismiss, SHOWN_FOR);
}

byId("dismiss").onclick = dismiss;
