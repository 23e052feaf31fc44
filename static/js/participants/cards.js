// An item with the ways to comment on it.

import { call } from "../api.js";
import { el, fill, icon, toast } from "../dom.js";
import { complain, own } from "./own.js";
import { pickTopic } from "./picker.js";

const VERDICTS = [["interesting", "Interesting", "check"], ["not_interesting", "Not interesting", "close"]];

const marked = (parts) => parts.map(([text, isMatch]) => (isMatch ? el("mark", {}, text) : text));

/** `onVerdict` runs once a verdict has been stored. */
export function card(item, onVerdict = () => {}) {
  let saving = Promise.resolve();
  /** Changes are sent one after the other, and show only once they are stored. */
  const say = (body, change = body) =>
    (saving = saving.then(async () => {
      Object.assign(item, change, await call("POST", `${own}items/${item.id}/`, body));
      update();
      if ("verdict" in body) onVerdict();
      if (body.topic) toast("Thank you. The topic has been changed for you.");
    }).catch(complain));

  async function correct() {
    const chosen = await pickTopic("What is it about?");
    if (chosen) say({ topic: chosen.concept }, { topic: chosen });
  }

  const topic = el("button", { class: "topic", title: "Change the topic", onclick: correct });
  const verdicts = VERDICTS.map(([verdict, text, sign]) =>
    el("button", { class: "button", onclick: () => say({ verdict: item.verdict === verdict ? "" : verdict }) }, icon(sign), text));
  const stars = [1, 2, 3, 4, 5].map((quality) =>
    el("button", { "aria-label": `Quality ${quality} of 5`, onclick: () => say({ quality }) }, icon("star")));

  function update() {
    const label = item.topic ? `${item.topic.label}${item.corrected ? " (your choice)" : ""}` : "Choose a topic";
    fill(topic, el("span", { class: "unseen" }, "Change the topic: "), el("span", { class: "clip" }, label), icon("edit"));
    verdicts.forEach((button, at) => button.setAttribute("aria-pressed", item.verdict === VERDICTS[at][0]));
    stars.forEach((star, at) => {
      star.setAttribute("aria-pressed", item.quality === at + 1);
      star.classList.toggle("lit", item.quality > at);
    });
  }
  update();

  const source = [item.authors, item.year].filter(Boolean).join(" · ");
  return el("li", { class: "card item", "data-item": item.id },
    el("h3", {}, el("a", { href: item.link, target: "_blank", rel: "noreferrer" }, marked(item.title))),
    source ? el("p", { class: "muted small clip" }, source) : null,
    item.excerpt.length ? el("p", { class: "excerpt" }, marked(item.excerpt)) : null,
    item.reason ? el("p", { class: "reason" }, icon("spark"), item.reason) : null,
    el("div", { class: "comment" },
      topic,
      el("div", { class: "verdicts" }, verdicts),
      el("div", { class: "stars", role: "group", "aria-label": "Quality" }, el("span", { class: "muted small" }, "Quality"), stars)));
}

export const nothing = (text) => el("li", { class: "card empty" }, el("p", {}, text));
