// What a participant sees. `view` is the server's answer, and `on` holds what the buttons do.

import { copyFrom, el, icon, moment, plural } from "../dom.js";
import { personalLink } from "./secret.js";

const SECONDS_EACH = 4;
const LONGEST_ROW = 7;

const heading = (text) => el("h1", { tabindex: -1, dir: "auto" }, text);
const prose = (text) => el("p", { class: "prose", dir: "auto" }, text);
const button = (kind, onclick, ...content) => el("button", { type: "button", class: `button ${kind}`, onclick }, content);
const sheet = (...content) => el("section", { class: "sheet" }, content);
const seal = (name) => el("div", { class: `seal ${name}-seal` }, icon(name));
const signed = (number) => String(number).replace("-", "−");

/** Typing a number answers at once, so it is offered only where one key is always enough. */
export const takesDigits = (view) => view.low >= 0 && view.high <= 9;

export function welcome(view, on) {
  const minutes = Math.ceil((view.length * SECONDS_EACH) / 60);
  return sheet(
    heading(view.title),
    el("p", { class: "muted" }, `${plural(view.length, "question")} · about ${plural(minutes, "minute")}`),
    Boolean(view.intro) && prose(view.intro),
    el("div", { class: "card stack tight" }, el("h2", {}, "Your consent"), prose(view.consent)),
    el("div", { class: "stack tight foot" },
      button("primary", on.consent, "I agree, start"),
      el("p", { class: "help centred" }, "Each answer is saved as you give it. If you do not agree, simply close this page.")));
}

export function question(view, at, on) {
  const { questions, finished } = view.respondent;
  const { label, value, answered } = questions[at];
  const points = Array.from({ length: view.high - view.low + 1 }, (_, step) => view.low + step);
  const ends = { [view.low]: view.low_label, [view.high]: view.high_label };
  const choice = (kind, chosen, name, text) =>
    el("button", { type: "button", class: `button ${kind}`, "data-value": String(chosen), "aria-label": name,
      "aria-pressed": String(answered && value === chosen), onclick: () => on.answer(chosen) }, text);
  const columns = points.length > LONGEST_ROW ? Math.ceil(points.length / 2) : points.length;
  return sheet(
    el("header", { class: "stack tight" },
      el("div", { class: "row spread nowrap muted" }, el("span", { class: "clip" }, view.title), el("span", { class: "number" }, `${at + 1} of ${view.length}`)),
      el("progress", { max: view.length, value: questions.filter((one) => one.answered).length, "aria-label": "Questions answered" })),
    el("div", { class: "subject" }, el("p", { class: "muted", id: "asked", dir: "auto" }, view.question), heading(label)),
    el("div", { class: "stack tight" },
      el("div", { class: "scale", role: "group", "aria-labelledby": "asked", style: `--points: ${points.length}; --columns: ${columns}` },
        points.map((point) => choice("point", point, point in ends && `${point}, ${ends[point]}`, signed(point)))),
      el("div", { class: "ends muted", "aria-hidden": "true" }, [view.low, view.high].map((end) => el("span", {}, el("b", {}, signed(end)), ` ${ends[end]}`)))),
    choice("unsure", null, false, "Don't know"),
    el("nav", { class: "steps", "aria-label": "Questions" },
      el("span", {}, (at > 0 || finished) && button("quiet", on.back, icon("left"), "Back")),
      el("span", {}, !finished && button("quiet muted", on.leave, "Stop for now")),
      el("span", {}, answered && !finished && button("quiet", on.forward, "Next", icon("right")))),
    el("p", { class: "help centred keys" },
      takesDigits(view) && [el("kbd", {}, view.low), "–", el("kbd", {}, view.high), " or "],
      el("kbd", {}, "←"), " ", el("kbd", {}, "→"), " ", el("kbd", {}, "Enter"), " answer · ", el("kbd", {}, "?"), " don't know · ", el("kbd", {}, "Backspace"), " back"));
}

/** For somebody who has finished, paused, or come back after the questionnaire closed. */
export function farewell(view, on) {
  const { finished, questions, consent, consented } = view.respondent;
  const given = questions.filter((one) => one.answered).length;
  const link = el("input", { readonly: true, class: "grow", "aria-label": "Your personal link", value: personalLink() });
  return sheet(
    seal(finished ? "check" : "clock"),
    el("div", { class: "stack tight centred" },
      heading(finished ? "Thank you" : view.open ? "Paused" : "This questionnaire is closed"),
      el("p", { class: "muted" }, given ? `Your ${given === 1 ? "answer is" : `${given} answers are`} saved. You can close this page.` : "You have given no answers.")),
    view.open && (finished ? given > 0 && button("", on.review, "Review my answers") : button("primary", on.resume, "Continue")),
    el("div", { class: "card stack tight" },
      el("h2", {}, "Your answers stay yours"),
      el("p", { class: "muted" }, "You can download or withdraw them now or later. To come back from another device, keep this link to yourself."),
      el("div", { class: "row nowrap" }, link, button("", () => copyFrom(link), icon("copy"), "Copy")),
      button("", on.download, icon("download"), "Download my data"),
      button("danger", on.askToWithdraw, "Withdraw my answers"),
      el("details", {}, el("summary", {}, "What you agreed to"), prose(consent), el("p", { class: "help" }, moment(consented)))),
    view.open && button("quiet muted", on.askToHandOver, "Let someone else use this device"));
}

export const review = (view, on) =>
  sheet(
    heading("Your answers"),
    el("p", { class: "muted" }, "Choose one to change it."),
    el("div", { class: "card flush review" },
      view.respondent.questions.map(({ label, value }, at) =>
        el("button", { type: "button", onclick: () => on.open(at) },
          el("span", { class: "grow" }, label), el("span", { class: value === null ? "muted" : "given" }, value === null ? "Don't know" : signed(value))))),
    button("primary", on.leave, "Done"));

export const confirmation = (title, text, yes, onYes, onNo) =>
  sheet(seal("warning"), el("div", { class: "stack tight centred" }, heading(title), el("p", { class: "muted" }, text)),
    el("div", { class: "stack tight" }, button("danger", onYes, yes), button("", onNo, "Cancel")));

export const message = (symbol, title, text) =>
  sheet(seal(symbol), el("div", { class: "stack tight centred" }, heading(title), el("p", { class: "muted" }, text)));
