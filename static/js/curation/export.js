// The export page: says what the chosen file leaves out.

import { get, oneAtATime, ontologyApi, withQuery } from "../api.js";
import { el, fill } from "../dom.js";

const [form, report] = ["export", "report"].map((id) => document.getElementById(id));
const chosen = () => Object.fromEntries(new FormData(form));
const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

const update = oneAtATime(async () => {
  fill(report, el("span", { class: "muted" }, "Writing the file, to see what it leaves out…"), el("progress", { "aria-label": "Writing" }));
  const { name, bytes, left_out: leftOut } = await get(`${ontologyApi}export/report/`, chosen());
  fill(report, el("div", { class: "row" }, el("h2", {}, name), el("span", { class: "badge" }, size(bytes))),
    leftOut.length
      ? [el("h3", { class: "eyebrow" }, "Left out or changed"), el("ul", {}, leftOut.map((sentence) => el("li", {}, sentence)))]
      : el("p", { class: "notice success" }, "This file leaves nothing out."));
}, (error) => fill(report, el("p", { class: "notice error" }, error.message)));

form.addEventListener("change", () => {
  history.replaceState(null, "", withQuery(location.pathname, chosen()));
  update();
});
update();
