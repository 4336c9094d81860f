// The plain names of labels, on hover, focus or tap. An element has its own in `data-name`.
import { byId } from "./dom.js";

const MARGIN = 6; // pixels
const tooltip = byId("tooltip");
let described = null;

function place() {
  const box = described?.getBoundingClientRect();
  tooltip.hidden = !box || box.bottom <= 0 || box.top >= innerHeight;
  if (tooltip.hidden) return;
  const furthest = document.documentElement.clientWidth - tooltip.offsetWidth - MARGIN;
  const left = Math.max(MARGIN, Math.min(box.left + (box.width - tooltip.offsetWidth) / 2, furthest));
  const above = box.top - tooltip.offsetHeight - MARGIN;
  tooltip.style.translate = `${left}px ${above >= 0 ? above : box.bottom + MARGIN}px`;
}

function show(named) {
  described = named;
  tooltip.textContent = named?.dataset.name ?? "";
  place();
}

const namedAt = (target) => target.closest("[data-name]");
addEventListener("pointerover", ({ target }) => show(namedAt(target)));
addEventListener("focusin", ({ target }) => show(namedAt(target) ?? target.querySelector("[data-name]")));
// A tap may scroll another element under the finger, so its own label is shown again afterwards.
addEventListener("click", ({ target }) => requestAnimationFrame(() => show(namedAt(target))));
addEventListener("keydown", ({ key }) => key === "Escape" && show(null));
addEventListener("scroll", place, { capture: true, passive: true });
