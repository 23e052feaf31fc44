// Choosing whose interest is shown, in which context, as of when, and how.

import { get, ontologyApi, withQuery } from "../api.js";
import { combobox, conceptSearch } from "../combobox.js";
import { byId, plural } from "../dom.js";
import { noWhatIf } from "./sliders.js";
import { reveal, site, state, update } from "./state.js";

const [who, context, day, daySlider] = ["who", "context", "day", "day-slider"].map(byId);
const plainControls = [...document.querySelectorAll("[data-state]")];
const DAY = 86_400_000;
const [firstDay, lastDay] = site.days.map(Date.parse);
let cohorts;

const cohortTitle = (name) => (name === "everyone" ? "Everyone" : name.replace("=", ": "));

async function findSubjects(text) {
  cohorts ??= (await get(`${ontologyApi}cohorts/`)).cohorts;
  const { people } = site.may_see_people ? await get(`${ontologyApi}people/`, { q: text, limit: 30 }) : { people: [] };
  const groups = cohorts
    .filter(({ title, size }) => size && title.toLowerCase().includes(text.toLowerCase()))
    .map(({ name, title, size }) => ({ label: title, hint: plural(size, "person", "people"), cohort: name }));
  const persons = people.map(({ person, attributes }) => ({ label: person, hint: Object.values(attributes).join(", "), person }));
  const nobody = { label: "Nobody", hint: "try feedback out", person: "" };
  return persons[0]?.person === text ? [...persons, ...groups] : [...(text ? [] : [nobody]), ...groups, ...persons];
}

combobox(who, {
  openOnFocus: true,
  find: findSubjects,
  onPick({ person, cohort }) {
    update({ person, cohort, skip: null }, { step: true });
    who.blur();
  },
});
who.addEventListener("blur", paintSubject);
conceptSearch(byId("find"), ({ concept }) => {
  byId("find").value = "";
  reveal(concept);
});
context.addEventListener("change", () =>
  update({ ...noWhatIf(), context: context.value, focus: "", skip: null, selected: null, level: null }, { step: true }));
for (const control of plainControls) control.addEventListener("change", () => update({ [control.name]: control.value }));

const showDay = (text) => update({ at: text ? `${text}T23:59:59` : null });
byId("as-of").hidden = !site.days.length;
daySlider.max = (lastDay - firstDay) / DAY || 0;
daySlider.hidden = firstDay === lastDay;
day.addEventListener("change", () => (!day.value || day.value >= "1000") && showDay(day.value));
daySlider.addEventListener("input", () =>
  showDay(daySlider.value === daySlider.max ? null : new Date(firstDay + daySlider.value * DAY).toISOString().slice(0, 10)));

export function paintSubject() {
  const [person, cohort] = [state.get("person"), state.get("cohort")];
  if (document.activeElement !== who) who.value = cohort ? cohortTitle(cohort) : (person ?? "");
  context.value = state.get("context") ?? "default";
  const chosenDay = state.get("at")?.slice(0, 10) ?? site.days[1] ?? "";
  if (document.activeElement !== day) day.value = chosenDay;
  if (document.activeElement !== daySlider) daySlider.value = (Date.parse(chosenDay) - firstDay) / DAY;
  for (const control of plainControls) {
    const value = state.get(control.name);
    if (control.type === "radio") control.checked = value ? control.value === value : control.defaultChecked;
    else control.value = value ?? control.options[0]?.value;
  }
  const [personPage, distances] = [byId("person-page"), byId("distances")];
  personPage.hidden = !person;
  personPage.href = withQuery(personPage.pathname, { person, context: state.get("context") });
  distances.href = withQuery(distances.pathname, { context: state.get("context"), concept: state.getAll("focus").at(-1) || null });
}
