// Taking a questionnaire. The server holds the answers; this holds only which screen is shown.

import { call } from "../api.js";
import { el, fill } from "../dom.js";
import * as screens from "./screens.js";
import { forget, remember, secret } from "./secret.js";

// A choice stays lit this long, and the next screen then ignores taps for as long again: the second half
// of a double tap must not answer a question that nobody has read.
const PAUSE = 220;

const [screen, problem] = ["screen", "problem"].map((id) => document.getElementById(id));
let view;
let at = null; // the question shown, if any
let shownAt = 0;
let busy = false;

function show(content, question = null) {
  at = question;
  problem.hidden = true;
  fill(screen, content).querySelector("h1").focus();
  scrollTo(0, 0);
  shownAt = performance.now();
}

const open = (index) => show(screens.question(view, index, on), index);
const leave = () => show(screens.farewell(view, on));

function resume() {
  if (!view.respondent) {
    return show(view.open ? screens.welcome(view, on) : screens.message("clock", view.title, "This questionnaire is closed. Thank you for your interest."));
  }
  const waiting = view.respondent.questions.findIndex((one) => !one.answered);
  return view.open && waiting >= 0 ? open(waiting) : leave();
}

function complain(text, retry) {
  fill(problem, el("span", { class: "grow" }, text), retry && el("button", { class: "button", onclick: retry }, "Try again"));
  problem.hidden = false;
}

/** One call at a time. Every step is safe to repeat, so after a failure it is simply offered again. */
async function send(step, body, then, pause = 0) {
  if (busy) return;
  busy = screen.ariaBusy = true;
  const post = (name) => call("POST", `${location.pathname}${name}/`, { secret, ...body });
  try {
    [view] = await Promise.all([post(step), new Promise((resolve) => setTimeout(resolve, pause))]);
    then();
  } catch (error) {
    const isOutdated = error.status === 409;
    if (isOutdated) view = await post("state").catch(() => view);
    if (isOutdated) resume();
    else if (at !== null) open(at);
    const isOurs = error.status >= 400 && error.status < 500;
    complain(isOurs ? error.message : "That did not get through. Check your connection.", !isOutdated && (() => send(step, body, then)));
  } finally {
    busy = screen.ariaBusy = false;
  }
}

const on = {
  open,
  leave,
  resume,
  review: () => show(screens.review(view, on)),
  back: () => (view.respondent.finished ? on.review() : at > 0 && open(at - 1)),
  forward: () => (view.respondent.questions[at + 1] ? open(at + 1) : resume()),
  consent() {
    remember();
    send("consent", { consent_digest: view.consent_digest }, resume);
  },
  answer(value) {
    for (const button of screen.querySelectorAll("[data-value]")) button.ariaPressed = button.dataset.value === String(value);
    const { question } = view.respondent.questions[at];
    const next = view.respondent.finished ? on.review : on.forward;
    send("answer", { question, value }, () => (view.open ? next() : resume()), PAUSE);
  },
  async download() {
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ secret }) };
    const response = await fetch(`${location.pathname}download/`, request).catch(() => null);
    if (!response?.ok) return complain((await response?.json().catch(() => null))?.detail ?? "That did not get through. Check your connection.", on.download);
    problem.hidden = true;
    el("a", { href: URL.createObjectURL(await response.blob()), download: "my-data.zip" }).click();
  },
  askToWithdraw: () =>
    show(screens.confirmation("Withdraw your answers?", "They will be deleted for good.", "Yes, delete my answers", on.withdraw, leave)),
  withdraw: () =>
    send("withdraw", {}, () => {
      forget();
      show(screens.message("check", "Your answers are deleted", "You can close this page."));
    }),
  askToHandOver: () =>
    show(screens.confirmation("Start afresh for someone else?",
      "Your answers stay saved, but this device forgets them. After that, only your personal link can change or withdraw them.",
      "Yes, start afresh", on.handOver, leave)),
  handOver() {
    forget();
    send("state", {}, resume);
  },
};

screen.addEventListener("click", (event) => {
  const isHasty = event.detail > 0 && performance.now() - shownAt < PAUSE;
  if (busy || isHasty) event.stopPropagation();
}, { capture: true });

document.addEventListener("keydown", (event) => {
  const { key } = event;
  if (at === null || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.repeat && key === "Enter") return event.preventDefault();
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (step) return moveFocus(step);
  if (busy || event.repeat) return;
  if (key === "Backspace") on.back();
  if (key === "?") on.answer(null);
  if (/^\d$/.test(key) && screens.takesDigits(view) && key >= view.low && key <= view.high) on.answer(Number(key));
});

function moveFocus(step) {
  const choices = [...screen.querySelectorAll("[data-value]")];
  const now = choices.indexOf(document.activeElement);
  choices.at(now < 0 ? (step > 0 ? 0 : -2) : (now + step) % choices.length).focus();
}

send("state", {}, resume);
