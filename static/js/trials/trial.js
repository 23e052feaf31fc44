// A trial's page: its actions, and its figures once there are any.

import { call } from "../api.js";
import { pageData, toast } from "../dom.js";
import { showComparison, showPlots } from "./figures.js";

const { api, list } = document.getElementById("trial").dataset;
const change = (method, path, body, then = () => location.reload()) =>
  call(method, api + path, body).then(then, (error) => toast(error.message, "error"));
const onClick = (id, action) => document.getElementById(id)?.addEventListener("click", action);

onClick("refresh", () => change("POST", "figures/"));
onClick("end", () => confirm("End this trial for good? Its people are served as usual again, and its figures stay.") && change("POST", "end/"));
onClick("delete", () =>
  confirm("Delete this trial with its groups and figures? People and their feedback stay.") && change("DELETE", "", undefined, () => location.assign(list)));

document.querySelector("#words form").addEventListener("submit", (event) => {
  event.preventDefault();
  const { title, description } = event.target.elements;
  change("PATCH", "", { name: title.value, description: description.value });
});

if (document.getElementById("result")) {
  const [result, address] = [pageData("result"), new URL(location)];
  const period = address.searchParams.get("period") === "cumulative" ? "cumulative" : "weekly";
  showComparison(result);
  const redraw = showPlots(result);
  redraw(period);
  document.querySelector(`#period [value=${period}]`).checked = true;
  document.getElementById("period").addEventListener("change", ({ target: { value } }) => {
    address.searchParams.set("period", value);
    history.replaceState(null, "", address);
    redraw(value);
  });
}
