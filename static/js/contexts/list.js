// The list of contexts.

import { createContext, onNamed } from "./naming.js";

onNamed("new-context", async (fields) => location.assign(`${(await createContext(fields)).id}/`));
