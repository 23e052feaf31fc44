import { copyLink } from "./copying.js";

document.getElementById("copy").addEventListener("click", () => copyLink(document.getElementById("link")));
