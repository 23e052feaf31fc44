// One person's community and initial profile, redrawn as the choices change.

import { call, get, oneAtATime, withQuery } from "../api.js";
import { downloadImage, draw } from "../charts.js";
import { combobox } from "../combobox.js";
import { byId, el, fill, plural } from "../dom.js";
import { api, busy, valuesOf } from "./actions.js";
import { communityFigure, profileFigure, tieText } from "./figures.js";

const form = byId("whom");
const choices = (person = form.dataset.person) => ({ ...valuesOf(form), person });
const addressOf = (person) => withQuery(location.pathname, choices(person));

combobox(form.elements.person, {
  openOnFocus: true,
  async find(text) {
    const { people } = await get(`${api}people/`, { q: text });
    return people.map(({ person, name, publications }) => ({ person, label: name || person, hint: plural(publications, "publication") }));
  },
  onPick: ({ person }) => location.assign(addressOf(person)),
});

async function show(name, isEmpty, build) {
  byId(name).hidden = byId(`${name}-image`).disabled = isEmpty;
  byId(`${name}-none`).hidden = !isEmpty;
  byId(`${name}-csv`).href = withQuery(`${api}${name}/`, { ...choices(), download: "csv" });
  if (!isEmpty) await draw(byId(name), build);
}

const number = (text) => el("td", { class: "number" }, text);
const rows = (table, found) => fill(byId(table).tBodies[0], found.length ? found : el("tr", {}, el("td", { class: "muted" }, "None")));

const update = oneAtATime(async () => {
  const asked = choices();
  const [community, { profiles, publications, year }] = await Promise.all(["community", "profile"].map((name) => get(`${api}${name}/`, asked)));
  byId("as-of").textContent = ` in ${year}`;
  rows("members", community.members.map(({ person, name, ties, topics, confidence }) =>
    el("tr", {}, el("td", {}, el("a", { href: addressOf(person) }, name)), el("td", {}, tieText(ties)), el("td", { class: "help" }, topics.join(" · ")), number(confidence.toFixed(2)))));
  rows("publications", publications.map(({ title, topics, year, weight }) =>
    el("tr", {}, el("td", {}, title, el("div", { class: "help" }, topics.join(" · ") || "No known topic")), number(year ?? "–"), number(weight.toFixed(2)))));
  await show("profile", !profiles[asked.variant].length, () => profileFigure(profiles[asked.variant]));
  await show("community", !community.members.length, () => communityFigure(community));
  byId("community").removeAllListeners?.("plotly_click");
  byId("community").on?.("plotly_click", ({ points }) => location.assign(addressOf(points[0].customdata)));
});

if (byId("figures")) {
  update();
  form.addEventListener("change", ({ target }) => {
    if (target.name === "person" || !form.reportValidity()) return;
    history.replaceState(null, "", addressOf());
    update();
  });
  for (const name of ["community", "profile"]) byId(`${name}-image`).addEventListener("click", () => downloadImage(byId(name), name));
  byId("bootstrap")?.addEventListener("click", () =>
    busy(form, () => call("POST", `${api}bootstrap/`, choices()).then(() => location.reload())));
}
