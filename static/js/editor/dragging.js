// Dragging rows of the tree onto another row, or onto the top.

const OPEN_AFTER_MS = 700;

/** `onDrop(nodes, {target, how})` gets "move", "link" (with Alt or Ctrl held) or "top". Rows must be draggable. */
export function enableDragging(tree, topZone, onDrop) {
  let nodes = [];
  let dragged = new Set();
  let marked = null;
  let opening = null;
  const pane = tree.element.parentElement;
  const how = (event) => (event.altKey || event.ctrlKey ? "link" : "move");

  function targetOf({ target }) {
    if (target === topZone) return topZone;
    const place = tree.placeAt(target);
    return place && place.node.kind === "class" && !place.isWithin(dragged) ? target.closest(".tree-row") : null;
  }
  function mark(row) {
    if (row === marked) return;
    marked?.classList.remove("drop");
    row?.classList.add("drop");
    clearTimeout(opening);
    if (row?.place) opening = setTimeout(() => tree.toggle(row.place, true), OPEN_AFTER_MS);
    marked = row;
  }
  function finish() {
    mark(null);
    nodes = [];
    topZone.hidden = true;
  }

  tree.element.addEventListener("dragstart", (event) => {
    const place = tree.placeAt(event.target);
    if (!place) return;
    if (!tree.isSelected(place)) tree.select(place);
    nodes = tree.selection;
    dragged = new Set(nodes.map((node) => node.concept));
    event.dataTransfer.setData("text/plain", [...dragged].join("\n"));
    event.dataTransfer.effectAllowed = "all";
    topZone.hidden = !nodes.some((node) => node.parent);
    // The row may scroll out of the document, from where its events no longer bubble.
    event.target.addEventListener("dragend", finish, { once: true });
  });
  for (const name of ["dragenter", "dragover"]) {
    pane.addEventListener(name, (event) => {
      mark(nodes.length ? targetOf(event) : null);
      if (!marked) return;
      event.preventDefault();
      event.dataTransfer.dropEffect = how(event) === "link" ? "copy" : "move";
      marked.dataset.drop = how(event) === "link" ? "Add as parent" : "Move here";
    });
  }
  pane.addEventListener("drop", (event) => {
    const [row, dropped] = [marked, nodes];
    finish();
    if (!row) return;
    event.preventDefault();
    onDrop(dropped, row === topZone ? { how: "top" } : { target: row.place.node, how: how(event) });
  });
}
