// Searching as one types. The address holds the whole state, and the server draws the results.

import { get, oneAtATime, ontologyApi } from "../api.js";
import { combobox, conceptSearch } from "../combobox.js";

export function setUpSearch(form, results) {
  const query = form.elements.q;

  const load = oneAtATime(async () => {
    results.setAttribute("aria-busy", "true");
    const headers = { "HX-Request": "true", "HX-Target": "results" };
    const response = await fetch(location.href, { headers, cache: "no-store" })
      .finally(() => results.removeAttribute("aria-busy"));
    if (!response.ok || response.redirected) return location.reload();
    results.innerHTML = await response.text();
  });

  function change(values, how = "pushState") {
    const address = new URL(location);
    for (const [name, value] of Object.entries({ page: "", job: "", ...values })) {
      if (value) address.searchParams.set(name, value);
      else address.searchParams.delete(name);
    }
    history[how](null, "", address);
    load();
  }

  query.addEventListener("input", () => change({ q: query.value.trim() }, "replaceState"));
  form.addEventListener("submit", (event) => event.preventDefault());
  results.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-search]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState(null, "", link.href);
    load().then(() => scrollTo({ top: 0 }));
  });
  addEventListener("popstate", () => {
    query.value = new URLSearchParams(location.search).get("q") ?? "";
    load();
  });

  const topic = document.getElementById("topic-picker");
  conceptSearch(topic, ({ concept }) => {
    topic.value = "";
    change({ topic: concept, untagged: "" });
  });

  const person = document.getElementById("person-picker");
  if (!person) return;
  combobox(person, {
    openOnFocus: true,
    async find(text) {
      const { people } = await get(`${ontologyApi}people/`, { q: text, limit: 20 });
      return people.map((one) => ({ label: one.person, hint: Object.values(one.attributes).join(", ") }));
    },
    onPick({ label }) {
      person.value = "";
      change({ person: label });
    },
  });
}
