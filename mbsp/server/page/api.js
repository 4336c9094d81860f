// Requests to the server, with a busy sign while any is under way.
import { byId } from "./dom.js";

const PATIENCE = 60_000; // milliseconds
let underWay = 0;

function count(change) {
  underWay += change;
  byId("busy").hidden = underWay === 0;
}

// The status and the body of any answer. Without an answer, it throws an Error that a person can read.
export async function send(path, body, signal = new AbortController().signal) {
  const posting =
    body === undefined ? {} : { method: "POST", headers: { "Content-Type": "application/json" }, body };
  count(1);
  try {
    const response = await fetch(path, {
      ...posting,
      signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE)]),
    });
    return { status: response.status, text: await response.text() };
  } catch {
    throw new Error("The server does not answer. Check that it is running, and try again.");
  } finally {
    count(-1);
  }
}

function causeOf({ status, text }) {
  try {
    const { detail } = JSON.parse(text);
    return detail[0].toUpperCase() + detail.slice(1);
  } catch {
    return `The server failed with status ${status}.`;
  }
}

// The body of a successful answer.
export async function askText(path, fields, signal) {
  const answer = await send(path, JSON.stringify(fields), signal);
  if (answer.status !== 200) throw new Error(causeOf(answer));
  return answer.text;
}

export const ask = async (path, fields, signal) => JSON.parse(await askText(path, fields, signal));

// Requests of which only the newest counts: starting one cancels the one before.
export class Latest {
  #controller = new AbortController();

  cancel() {
    this.#controller.abort();
  }

  async run(work, succeed, fail) {
    this.cancel();
    const { signal } = (this.#controller = new AbortController());
    try {
      const result = await work(signal);
      if (!signal.aborted) succeed(result);
    } catch (error) {
      if (!signal.aborted) fail(error.message);
    }
  }
}
