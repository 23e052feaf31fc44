// A curator sets an item's topic.

import { call, ontologyApi } from "../api.js";
import { conceptSearch } from "../combobox.js";
import { toast } from "../dom.js";

const input = document.getElementById("correction");

if (input) {
  conceptSearch(input, ({ concept }) =>
    call("POST", `${ontologyApi}classifier/corrections/`, { item: input.dataset.item, concept })
      .then(() => location.reload(), (error) => toast(error.message, "error")));
}
