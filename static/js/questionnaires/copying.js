import { toast } from "../dom.js";

/** Copies an input's link. Over plain HTTP, browsers offer only the older command. */
export async function copyLink(input) {
  input.select();
  const copied = await (navigator.clipboard?.writeText(input.value).then(() => true, () => false) ?? document.execCommand("copy"));
  toast(copied ? "Link copied." : "The link is selected. Copy it from there.", copied ? "success" : "warning");
}
