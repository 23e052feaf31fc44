// The random secret that ties this browser to its answers. A personal link carries it after the "#".

const NAME = `questionnaire ${location.pathname}`;
const fresh = () => [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

/** Where storage is forbidden, the tab's history entry still survives a reload. */
function stored() {
  try {
    return history.state?.secret ?? localStorage.getItem(NAME);
  } catch {
    return null;
  }
}

export let secret = location.hash.match(/^#([0-9a-f]{32})$/)?.[1] ?? stored() ?? fresh();

/** The secret leaves the address bar, so that passing on that address gives nothing away. */
const keepInTab = () => history.replaceState({ secret }, "", location.pathname);
if (location.hash) keepInTab();
addEventListener("hashchange", () => location.reload());

export function remember() {
  keepInTab();
  try {
    localStorage.setItem(NAME, secret);
  } catch {
    // The tab has it.
  }
}

export function forget() {
  try {
    if (localStorage.getItem(NAME) === secret) localStorage.removeItem(NAME);
  } catch {
    // Nothing was stored.
  }
  secret = fresh();
  history.replaceState(null, "", location.pathname);
}

export const personalLink = () => `${location.origin}${location.pathname}#${secret}`;
