// The user's text. It stays with the tab, so that Back and reloading bring it back.
import { byId } from "./dom.js";
import { Stored } from "./stored.js";

const TYPING_PAUSE = 300; // milliseconds
const box = byId("text");
const kept = new Stored("sessionStorage", "text", box.defaultValue);

// Calls `changed(text)` at once, on Parse, and whenever typing pauses.
export function watchText(changed) {
  let timer;
  function submit() {
    clearTimeout(timer);
    kept.value = box.value;
    changed(box.value);
  }
  box.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(submit, TYPING_PAUSE);
  };
  box.form.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  addEventListener("pagehide", () => (kept.value = box.value));
  box.value = kept.value;
  submit();
}
