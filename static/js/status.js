// Keeps the status page up to date. When the server does not answer, its last report is hidden.

const PAUSE_MS = 3000;
const PATIENCE_MS = 10000;
const report = document.getElementById("status");
const noAnswer = document.getElementById("no-answer");

async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => null);
  if (response?.redirected) return location.reload(); // signed out
  const page = new DOMParser().parseFromString((await response?.text().catch(() => "")) ?? "", "text/html");
  const fresh = page.getElementById("status");
  if (fresh) report.replaceChildren(...fresh.childNodes);
  else noAnswer.textContent = page.querySelector(".empty p")?.textContent ?? "The web server does not answer.";
  report.hidden = !fresh;
  noAnswer.hidden = Boolean(fresh);
  setTimeout(refresh, PAUSE_MS);
}

setTimeout(refresh, PAUSE_MS);
