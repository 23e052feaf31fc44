// The Lab's forms.

const runs = document.getElementById("runs");
const allowComparing = () => (runs.querySelector("button").disabled = runs.querySelectorAll(":checked").length < 2);
if (runs) {
  runs.addEventListener("change", allowComparing);
  addEventListener("pageshow", allowComparing);
}

// The form's state is the page's address.
document.getElementById("start")?.addEventListener("change", ({ currentTarget: form }) => {
  const filled = [...new FormData(form)].filter(([name, value]) => value && !["csrfmiddlewaretoken", "kind"].includes(name));
  history.replaceState(null, "", `?${new URLSearchParams(filled)}`);
});

for (const form of document.querySelectorAll("[data-submit-on-change]")) {
  form.addEventListener("change", () => {
    const query = new URLSearchParams(location.search);
    for (const [name, value] of new FormData(form)) query.set(name, value);
    location.replace(`?${query}${form.getAttribute("action")}`);
  });
}
