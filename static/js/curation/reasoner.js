// Starting the reasoner, and dropping its links.

import { call, ontologyApi } from "../api.js";
import { toast } from "../dom.js";

const form = document.getElementById("reason");
const send = (method, body) => call(method, `${ontologyApi}reasoner/`, body)
  .then(() => location.assign(location.pathname), (error) => toast(error.message, "error"));

form?.addEventListener("submit", (event) => {
  event.preventDefault();
  send("POST", Object.fromEntries(new FormData(form)));
});
form?.addEventListener("invalid", () => (form.querySelector("details").open = true), true);
document.getElementById("drop")?.addEventListener("click", () => send("DELETE"));
