// Uploading a release, which leads on to its review.

import { ontologyApi, upload } from "../api.js";

const [problem, sent] = ["problem", "sent"].map((id) => document.getElementById(id));

for (const form of document.querySelectorAll("[data-upload]")) {
  form.addEventListener("change", async () => {
    if (!form.elements.file.files.length) return;
    [problem.hidden, sent.hidden] = [true, false];
    try {
      const { job } = await upload(`${ontologyApi}releases/`, new FormData(form), (share) => (sent.value = share));
      location.assign(`${job}/`);
    } catch (error) {
      [problem.textContent, problem.hidden] = [error.message, false];
    }
    sent.hidden = true;
    form.reset();
  });
}
