// Copying and downloading a result, as the commands write it.
import { askText } from "./api.js";
import { byId } from "./dom.js";
import { copy, download } from "./files.js";
import { lessons } from "./lessons.js";
import { tell, warn } from "./notice.js";
import { pattern } from "./search.js";

// The chosen option's value is the name of the file.
async function deliver(text, handOver) {
  const {
    value: name,
    dataset: { route, format },
  } = byId("result").selectedOptions[0];
  if (route === "search" && !pattern()) return warn("Type a pattern first.");
  const fields = { text, format, lessons: lessons(), ...(route === "search" && { pattern: pattern() }) };
  try {
    await handOver(name, await askText(route, fields));
  } catch (error) {
    warn(error.message);
  }
}

export function watchSaving(view) {
  byId("download").onclick = () => deliver(view.text, download);
  byId("copy").onclick = () => deliver(view.text, (_, result) => copy(result).then(() => tell("Copied.")));
}
