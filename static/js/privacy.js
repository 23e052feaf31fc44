// Finding the person whose data is asked for, and confirming their erasure.

import { get, ontologyApi } from "./api.js";
import { combobox } from "./combobox.js";

const finder = document.getElementById("find");

combobox(finder.elements.person, {
  async find(text) {
    const { people } = await get(`${ontologyApi}people/`, { q: text, limit: 20 });
    const known = people.map(({ person, attributes }) => ({ person, label: person, hint: Object.values(attributes).join(", ") }));
    return known.some(({ person }) => person === text) ? known : [...known, { person: text, label: `Look for “${text}” in files and sources` }];
  },
  onPick({ person }) {
    finder.elements.person.value = person;
    finder.submit();
  },
});

document.querySelector("#erase form")?.addEventListener("input", ({ currentTarget: { elements: { person, typed } } }) =>
  typed.setCustomValidity(typed.value.trim() === person.value ? "" : "Type the id exactly as it is shown."));
