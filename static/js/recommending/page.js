// Choosing whose recommendations are compared.

import { get, ontologyApi } from "../api.js";
import { combobox } from "../combobox.js";

const form = document.getElementById("whom");

if (form) {
  combobox(form.elements.person, {
    openOnFocus: true,
    async find(text) {
      const { people } = await get(`${ontologyApi}people/`, { q: text, limit: 20 });
      return people.map(({ person, attributes }) => ({ label: person, hint: Object.values(attributes).join(", ") }));
    },
    onPick({ label }) {
      form.elements.person.value = label;
      form.submit();
    },
  });
  form.elements.context?.addEventListener("change", () => form.submit());
}
