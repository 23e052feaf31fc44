// Discarding the release whose page this is.

import { call, ontologyApi } from "../api.js";
import { toast } from "../dom.js";

const button = document.querySelector("[data-discard]");
button?.addEventListener("click", () => call("DELETE", `${ontologyApi}releases/${button.dataset.discard}/`)
  .then(() => location.assign("../"), (error) => toast(error.message, "error")));
