// Adding a paper.

import { get, upload } from "../api.js";
import { own } from "./own.js";
import { pickTopic } from "./picker.js";

const [form, topicButton, outcome] = ["paper", "topic", "outcome"].map((id) => document.getElementById(id));
let topic = null;

const tell = (text, kind = "") => Object.assign(outcome, { textContent: text, className: `notice ${kind}`, hidden: false });

function setTopic(chosen) {
  topic = chosen;
  topicButton.lastChild.textContent = topic?.label ?? "Choose a topic";
}
const askTopic = async () => setTopic((await pickTopic("What is it about?")) ?? topic);

function showWay() {
  for (const way of ["file", "url"]) {
    const unused = form.elements.way.value !== way;
    Object.assign(form.elements[`${way}-way`], { hidden: unused, disabled: unused });
  }
}

async function send() {
  const body = new FormData(form);
  body.set("topic", topic.concept);
  tell("Adding your paper…");
  let answer = await upload(`${own}papers/`, body);
  while (answer.job) {
    tell("Fetching the paper. This goes on if you leave the page.");
    await new Promise((resolve) => setTimeout(resolve, 1000));
    answer = await get(`${own}papers/${answer.job}/`);
  }
  tell(`Thank you. “${answer.title}” is in the library.`, "success");
  form.elements.file.value = form.elements.url.value = "";
  setTopic(null);
}

topicButton.addEventListener("click", askTopic);
form.addEventListener("change", showWay);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!topic) await askTopic();
  if (!topic) return;
  form.elements.send.disabled = true;
  await send().catch((error) => tell(error.message, "error"));
  form.elements.send.disabled = false;
});
showWay();
