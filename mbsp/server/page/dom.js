// Making and finding elements. Strings among the children become text, never markup.

export const byId = (id) => document.getElementById(id);

export function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function button(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { type: "button", onclick });
}

export const note = (text) => element("p", "note", text);
export const problem = (text) => Object.assign(element("p", "problem", text), { role: "alert" });
export const counted = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
