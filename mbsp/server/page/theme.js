// Light or dark: as the system has it, until the user chooses.
import { byId } from "./dom.js";
import { Stored } from "./stored.js";

const system = matchMedia("(prefers-color-scheme: dark)");
const chosen = new Stored("localStorage", "theme", "");
const isDark = () => (chosen.value ? chosen.value === "dark" : system.matches);

function apply() {
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
  byId("theme").textContent = isDark() ? "Light theme" : "Dark theme";
}

byId("theme").onclick = () => {
  chosen.value = isDark() ? "light" : "dark";
  apply();
};
system.onchange = apply;
apply();
