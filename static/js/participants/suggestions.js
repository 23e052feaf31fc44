// The first page. The list stays still while it is being commented on, until the person asks for another.

import { suggestedList } from "./suggested.js";

const again = document.getElementById("again");
const load = suggestedList(document.getElementById("items"), {
  count: 10,
  onVerdict: () => again.classList.add("primary", "due"),
  onLoad({ known, items }) {
    document.getElementById("newcomer").hidden = known;
    again.hidden = !items.length;
    again.classList.remove("primary", "due");
  },
});

again.addEventListener("click", () => load().then(() => scrollTo({ top: 0 })));
load();
