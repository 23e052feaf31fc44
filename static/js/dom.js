// Building elements. Strings always become text, never markup.

const ICONS = new URL("../icons.svg", import.meta.url).pathname;

/** el("a", {href, class: "x", onclick}, "text", child): false and null attributes and children are left out. */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replaces an element's children. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

/**
 * Like `fill`, but an element whose tag and attributes stay is kept, which spares laying it out again.
 * It keeps its listeners too, so whatever those depend on must show in its or an ancestor's attributes.
 */
export function patch(element, ...children) {
  const [present, wanted] = [element, el("div", {}, children)].map((parent) => [...parent.childNodes]);
  if (present.length !== wanted.length) return element.replaceChildren(...wanted);
  present.forEach((node, at) => {
    if (node.isEqualNode(wanted[at])) return;
    if (node.cloneNode().isEqualNode(wanted[at].cloneNode())) patch(node, [...wanted[at].childNodes]);
    else node.replaceWith(wanted[at]);
  });
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `${ICONS}#${name}`);
  svg.append(use);
  return svg;
}

export const byId = (id) => document.getElementById(id);

/** The value that a template wrote with json_script. */
export const pageData = (id) => JSON.parse(document.getElementById(id).textContent);

/** A passing message. kind is "success", "warning" or "error". */
export function toast(text, kind = "success") {
  const toasts = document.querySelector(".toasts");
  if (toasts.lastElementChild?.textContent === text) return;
  const notice = el("div", { class: `notice ${kind}`, onclick: () => notice.remove() }, text);
  toasts.append(notice);
  setTimeout(() => notice.remove(), kind === "success" ? 4000 : 10000);
}

export const complain = (error) => toast(error.message, "error");

/** Copies an input's value or an element's text. Over plain HTTP, browsers offer only the older command. */
export async function copyFrom(element, done = "Copied.") {
  if (element.select) element.select();
  else getSelection().selectAllChildren(element);
  const text = element.value ?? element.textContent;
  const copied = await (navigator.clipboard?.writeText(text).then(() => true, () => false) ?? document.execCommand("copy"));
  toast(copied ? done : "It is selected. Copy it from there.", copied ? "success" : "warning");
}

/** 2 Jan 2027, 13:30, as the server's pages write it. */
export const moment = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const count = (number) => number.toLocaleString("en");

export const plural = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;

/** Three significant digits, with a true minus sign. */
export function short(number) {
  const tiny = number !== 0 && Math.abs(number) < 1e-4;
  return (tiny ? number.toExponential(1) : Math.abs(number) < 1 && number ? number.toPrecision(3) : String(Number(number.toPrecision(3)))).replace(/^-/, "−");
}
