// The Library page.

import { setUpAdding } from "./adding.js";
import { setUpSearch } from "./search.js";

const search = document.getElementById("search");
if (search) setUpSearch(search, document.getElementById("results"));
if (document.getElementById("documents-dialog")) setUpAdding();
