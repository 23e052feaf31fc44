// Starting and stopping the weekly mail.

import { call } from "../api.js";
import { complain, own } from "./own.js";

document.getElementById("mail").addEventListener("submit", (event) => {
  event.preventDefault();
  const address = event.target.elements.address?.value;
  call(address ? "PUT" : "DELETE", `${own}mail/`, { address }).then(() => location.reload(), complain);
});
