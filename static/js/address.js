// A page's state, kept in its address.

export const state = new URLSearchParams(location.search);
const listeners = [];
let writing;

/** Sets values, where null removes one and a list repeats its name. A `step` can be undone with Back. */
export function update(changes, { step = false, quietly = false } = {}) {
  if (step) writeAddress();
  for (const [name, value] of Object.entries(changes)) {
    state.delete(name);
    for (const one of [value ?? []].flat()) state.append(name, one);
  }
  if (step) history.pushState(null, "", `?${state}`);
  clearTimeout(writing);
  writing = setTimeout(writeAddress, 150); // browsers throttle a page that does this on every frame
  if (!quietly) listeners.forEach((listener) => listener());
}

export const onUpdate = (listener) => listeners.push(listener);

function writeAddress() {
  history.replaceState(null, "", `?${state}`);
}

addEventListener("popstate", () => {
  const restored = new URLSearchParams(location.search);
  const names = [...state.keys(), ...restored.keys()];
  update(Object.fromEntries(names.map((name) => [name, restored.getAll(name)])));
});
