// The researcher's page: inviting people, and renewing and revoking their links.

import { call, csrfToken, get, oneAtATime, ontologyApi, withQuery } from "../api.js";
import { combobox } from "../combobox.js";
import { complain, count, el, fill, moment, toast } from "../dom.js";

const API = `${ontologyApi}invitations/`;
const PAGE = 50;
const STATES = { unopened: ["Not opened yet", ""], opened: ["Opened", "success"], revoked: ["Revoked", "warning"] };

const part = (id) => document.getElementById(id);
const when = (time) => (time ? moment(time) : "–");
const asked = new URLSearchParams(location.search);
let offset = Number(asked.get("offset")) || 0;

const load = oneAtATime(async (start = offset) => {
  const query = { q: part("filter").value.trim() || null, offset: (offset = start) || null };
  history.replaceState(null, "", withQuery(location.pathname, query));
  const found = await get(API, { ...query, limit: PAGE });
  part("total").textContent = found.count ? `${count(found.count)} invited, ${count(found.opened)} opened` : "Invited";
  fill(part("rows"), found.invitations.map(row)).parentElement.hidden = !found.count;
  part("nobody").hidden = found.count > 0;
  part("nobody").lastChild.textContent = query.q ? "No invited person has such an id." : "Nobody has been invited yet. Choose a person or a cohort above.";
  part("previous").hidden = !offset;
  part("next").hidden = offset + PAGE >= found.count;
});

const mayRenew = (person) => confirm(`Make a new link for ${person}? The present one will stop working.`);

async function invite(body) {
  const [{ person, link }] = (await call("POST", API, body)).links;
  part("issued-title").textContent = `The link for ${person}`;
  part("link").value = link;
  part("local").hidden = !["localhost", "127.0.0.1", "[::1]"].includes(new URL(link).hostname);
  part("issued").showModal();
  part("link").select();
  load();
}

async function revoke(person) {
  if (!confirm(`Revoke the link of ${person}? Their pages and weekly mail stop. Their feedback stays.`)) return;
  await call("DELETE", withQuery(API, { person }));
  load();
}

function row({ person, state, issued, last_visit }) {
  const works = state !== "revoked";
  const renew = () => (!works || mayRenew(person)) && invite({ person, renew: true }).catch(complain);
  return el("tr", {},
    el("td", {}, el("a", { href: withQuery(part("rows").dataset.person, { person }) }, person)),
    el("td", {}, el("span", { class: `badge ${STATES[state][1]}` }, STATES[state][0])),
    el("td", {}, when(issued)),
    el("td", {}, when(last_visit)),
    el("td", { class: "number" },
      el("button", { class: "button small", onclick: renew }, "Renew"), " ",
      el("button", { class: "button small danger", disabled: !works, onclick: () => revoke(person).catch(complain) }, "Revoke")));
}

async function downloadLinks(body) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": csrfToken };
  const response = await fetch(`${API}?as=csv`, { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error((await response.json()).detail);
  el("a", { href: URL.createObjectURL(await response.blob()), download: "invitations.csv" }).click();
  toast("Keep the file safe: its links cannot be shown again.");
  load(0);
}

combobox(part("person"), {
  async find(text) {
    const { people } = await get(`${ontologyApi}people/`, { q: text, limit: 20 });
    const known = people.map(({ person, attributes }) => ({ person, label: `Invite ${person}`, hint: Object.values(attributes).join(", ") }));
    return known.some(({ person }) => person === text) ? known : [...known, { person: text, isNew: true, label: `Add “${text}” as a new person` }];
  },
  onPick({ person, isNew = false }) {
    part("person").value = "";
    invite({ person, new: isNew })
      .catch((error) => (error.status === 409 && !isNew ? mayRenew(person) && invite({ person, renew: true }) : complain(error)))
      .catch(complain);
  },
});

part("cohort").addEventListener("submit", async (event) => {
  event.preventDefault();
  const { cohort, renew, send } = event.target.elements;
  if (renew.checked && !confirm("Make new links for all members? Their present ones will stop working.")) return;
  send.disabled = true;
  await downloadLinks({ cohort: cohort.value, renew: renew.checked }).catch(complain);
  send.disabled = false;
});
part("issued").addEventListener("close", () => (part("link").value = ""));
if (asked.has("invite")) {
  Object.assign(part("person"), { value: asked.get("invite") }).focus();
  part("person").dispatchEvent(new Event("input"));
}
part("filter").value = asked.get("q") ?? "";
part("filter").addEventListener("input", () => load(0));
part("previous").addEventListener("click", () => load(Math.max(0, offset - PAGE)));
part("next").addEventListener("click", () => load(offset + PAGE));
load();
