// Shows the OpenAPI description, with a form to try each route.
import { element, post } from "./common.js";

const api = await (await fetch("openapi.json")).json();
const resolved = (schema) => (schema.$ref ? api.components.schemas[schema.$ref.split("/").pop()] : schema);
const schemaOf = (body) => resolved(body.content["application/json"].schema);

function typeOf(field) {
  if (field.enum) return field.enum.join(" | ");
  if (field.anyOf) return field.anyOf.map(typeOf).join(" | ");
  return field.items ? `list of ${typeOf(field.items)}` : resolved(field).type;
}

function* rows(schema, prefix = "") {
  for (const [name, field] of Object.entries(schema.properties)) {
    const usual = "default" in field ? ` Default: ${JSON.stringify(field.default)}.` : "";
    const cells = [element("code", "", prefix + name), typeOf(field), (field.description ?? "") + usual];
    yield element("tr", "", ...cells.map((cell) => element("td", "", cell)));
    if (field.items?.$ref) yield* rows(resolved(field.items), `${prefix}${name}[].`);
  }
}

function trial(path, request) {
  const [body, answer, button] = [element("textarea", ""), element("pre", ""), element("button", "", "Send")];
  const examples = Object.entries(request?.properties ?? {}).filter(([, field]) => field.examples);
  body.value = JSON.stringify(Object.fromEntries(examples.map(([name, field]) => [name, field.examples[0]])));
  body.ariaLabel = `Body for ${path}`;
  const form = element("form", "", ...(request ? [body] : []), button);
  form.onsubmit = async (event) => {
    event.preventDefault();
    const response = await (request ? post(`.${path}`, body.value) : fetch(`.${path}`));
    answer.textContent = `${response.status} ${await response.text()}`;
  };
  return [form, answer];
}

for (const [path, methods] of Object.entries(api.paths)) {
  for (const [method, route] of Object.entries(methods)) {
    const request = route.requestBody && schemaOf(route.requestBody);
    const { 200: success, ...failures } = route.responses;
    const table = element("table", "");
    const heading = (text) => element("tr", "", element("th", "", text));
    if (request) table.append(heading("Request"), ...rows(request));
    table.append(heading("Response"), ...rows(schemaOf(success)));
    const errors = Object.entries(failures).map(([status, { description }]) => `${status}: ${description}`);
    const title = element("h2", "", `${method.toUpperCase()} ${path}`);
    const parts = [element("p", "", route.description), table, element("p", "note", errors.join(" "))];
    document.body.append(element("section", "", title, ...parts, ...trial(path, request)));
  }
}
