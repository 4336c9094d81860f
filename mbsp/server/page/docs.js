// Shows the OpenAPI description, with a form to try each route.
import { Latest, ask, send } from "./api.js";
import { byId, element, note, problem } from "./dom.js";
import "./theme.js";

let schemas = {};
const resolved = (schema) => (schema.$ref ? schemas[schema.$ref.split("/").pop()] : schema);
const schemaOf = (body) => resolved(body.content["application/json"].schema);

function typeOf(field) {
  if (field.enum) return field.enum.join(" | ");
  if (field.anyOf) return field.anyOf.map(typeOf).join(" | ");
  return field.items ? `list of ${typeOf(field.items)}` : resolved(field).type;
}

function* rows(schema, required = [], prefix = "") {
  for (const [name, field] of Object.entries(schema.properties)) {
    const usual = "default" in field ? ` Default: ${JSON.stringify(field.default)}.` : "";
    const key = element("td", "", element("code", "", prefix + name));
    if (required.includes(name)) key.append(" ", element("span", "required", "required"));
    yield element(
      "tr",
      "",
      key,
      element("td", "", typeOf(field)),
      element("td", "", (field.description ?? "") + usual),
    );
    if (field.items?.$ref) yield* rows(resolved(field.items), [], `${prefix}${name}[].`);
  }
}

const forShell = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function curlLine(path, body) {
  const address = forShell(new URL(`.${path}`, location).href);
  return body === undefined
    ? `curl ${address}`
    : `curl ${address} -H 'Content-Type: application/json' -d ${forShell(body)}`;
}

function exampleOf(request) {
  const fields = Object.entries(request.properties).filter(([, field]) => field.examples);
  return JSON.stringify(Object.fromEntries(fields.map(([name, field]) => [name, field.examples[0]])));
}

function trial(path, request) {
  const body =
    request &&
    Object.assign(element("textarea"), { value: exampleOf(request), ariaLabel: `Body for ${path}` });
  const form = element("form", "", body ?? "", element("button", "", "Send"));
  const [curl, answer, sending] = [
    element("pre", "curl", curlLine(path, body?.value)),
    element("div", "answer"),
    new Latest(),
  ];
  answer.ariaLive = "polite";
  form.oninput = () => (curl.textContent = curlLine(path, body.value));
  form.onsubmit = (event) => {
    event.preventDefault();
    answer.replaceChildren();
    sending.run(
      (signal) => send(`.${path}`, body?.value, signal),
      ({ status, text }) => answer.append(element("pre", "", `${status} ${text}`)),
      (cause) => answer.append(problem(cause)),
    );
  };
  return [form, curl, answer];
}

function showRoute(method, path, route) {
  const request = route.requestBody && schemaOf(route.requestBody);
  const { 200: success, ...failures } = route.responses;
  const table = element("table");
  const heading = (text) => element("tr", "", element("th", "", text));
  if (request) table.append(heading("Request"), ...rows(request, request.required));
  table.append(heading("Response"), ...rows(schemaOf(success)));
  const errors = Object.entries(failures).map(([status, { description }]) => `${status}: ${description}`);
  const title = element("h2", "", `${method.toUpperCase()} ${path}`);
  return element(
    "section",
    "",
    title,
    element("p", "", route.description),
    table,
    note(errors.join(" ")),
    ...trial(path, request),
  );
}

try {
  const api = await ask("openapi.json");
  schemas = api.components.schemas;
  for (const [path, methods] of Object.entries(api.paths)) {
    byId("routes").append(
      ...Object.entries(methods).map(([method, route]) => showRoute(method, path, route)),
    );
  }
} catch (error) {
  byId("routes").append(problem(error.message));
}
