// Searching. The address holds the whole search.

import { get, withQuery } from "../api.js";
import { fill, plural } from "../dom.js";
import { card, nothing } from "./cards.js";
import { own } from "./own.js";
import { pickTopic } from "./picker.js";

const [form, list, total, topicButton, anyTopic] = ["search", "items", "total", "topic", "any-topic"].map((id) => document.getElementById(id));
const { q = "", topic = null, personal = null, offset = 0 } = Object.fromEntries(new URLSearchParams(location.search));

const address = (change) =>
  withQuery(location.pathname, { q: form.elements.q.value.trim() || null, topic, personal: form.elements.personal.checked ? 1 : null, ...change });
const go = (change) => location.assign(address(change));

function linkPage(id, start, exists) {
  Object.assign(document.getElementById(id), { hidden: !exists, href: address({ offset: start }) });
}

async function search() {
  total.textContent = "Searching…";
  const found = await get(`${own}results/`, { q, topic, personal, offset });
  if (found.topic) topicButton.lastChild.textContent = found.topic.label;
  total.textContent = found.total ? plural(found.total, "result") : "";
  fill(list, found.items.length ? found.items.map((item) => card(item)) : nothing(`Nothing was found. Try fewer or other words${topic ? ", or another topic" : ""}.`));
  linkPage("previous", Math.max(0, offset - found.page), offset > 0);
  linkPage("next", Number(offset) + found.page, Number(offset) + found.page < found.total);
}

form.elements.q.value = q;
form.elements.personal.checked = Boolean(personal);
anyTopic.hidden = !topic;
form.addEventListener("submit", (event) => {
  event.preventDefault();
  go();
});
form.elements.personal.addEventListener("change", () => go());
anyTopic.addEventListener("click", () => go({ topic: null }));
topicButton.addEventListener("click", async () => {
  const chosen = await pickTopic("Search in a topic");
  if (chosen) go({ topic: chosen.concept });
});

if (q || topic) {
  search().catch((error) => (total.textContent = error.message));
} else {
  total.textContent = "Type a few words, or choose a topic to browse.";
  form.elements.q.focus();
}
