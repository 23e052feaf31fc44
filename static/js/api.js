// Calling the server.

import { toast } from "./dom.js";

/** The API address of the current ontology, ending in a slash. */
export const ontologyApi = document.body.dataset.api;
export const csrfToken = document.body.dataset.csrf;

export class ApiError extends Error {
  constructor(status, body) {
    super(body?.detail ?? `The server answered ${status}. Its log says why.`);
    Object.assign(this, { status, body });
  }
}

/** An address with a query. Null values are left out, and a list repeats its name. */
export function withQuery(address, values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  const query = new URLSearchParams(pairs.filter(([, value]) => value != null)).toString();
  return query ? `${address}?${query}` : address;
}

/** Sends `body` as JSON and returns the parsed answer. Throws an ApiError with a message for the user. */
export async function call(method, address, body) {
  const headers = { Accept: "application/json", "Content-Type": "application/json", "X-CSRFToken": csrfToken };
  const response = await fetch(address, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new ApiError(0, { detail: "The server does not answer. Is OBUM still running?" });
  });
  const answer = await response.json().catch(() => null);
  if (response.status === 401) throw new ApiError(401, { detail: "You are signed out. Reload to sign in." });
  if (!response.ok) throw new ApiError(response.status, answer);
  return answer;
}

export const get = (address, query = {}) => call("GET", withQuery(address, query));

/** Posts a FormData, reporting the share sent so far. */
export function upload(address, form, onProgress = () => {}) {
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onload = () =>
      request.status < 300 ? resolve(request.response) : reject(new ApiError(request.status, request.response));
    request.onerror = () => reject(new ApiError(0, { detail: "The upload was cut off, or is too large." }));
    request.open("POST", address);
    request.setRequestHeader("Accept", "application/json");
    request.setRequestHeader("X-CSRFToken", csrfToken);
    request.send(form);
  });
}

/** Waits for a job and returns its result, or throws its error. */
export async function followJob(id, onProgress = () => {}) {
  let hindrance = "";
  for (;;) {
    const job = await get(`/api/v1/jobs/${id}/`);
    if (job.state === "done") return job.result;
    if (job.finished) throw new ApiError(400, { detail: job.error || "Cancelled." });
    if (job.hindrance && job.hindrance !== hindrance) toast(job.hindrance, "warning");
    hindrance = job.hindrance;
    onProgress({ ...job, step: hindrance || job.step });
    await new Promise((resolve) => setTimeout(resolve, 250));
  }
}

/**
 * Wraps an async function so that one call runs at a time and calls made meanwhile collapse into the newest.
 * Answers thus arrive in order: a late one can never overwrite a newer one.
 */
export function oneAtATime(work, onError = (error) => toast(error.message, "error")) {
  let waiting = null;
  let running = null;
  async function drain() {
    while (waiting) {
      const values = waiting;
      waiting = null;
      await work(...values).catch(onError);
    }
    running = null;
  }
  return (...values) => {
    waiting = values;
    return (running ??= drain());
  };
}
