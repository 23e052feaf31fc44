// Put into every page by the browser test: notes injected elements, and works every control.
window.injected = new Set();
window.hoverLabels = 0;

function look() {
  for (const found of document.querySelectorAll("s, svg tspan[style*='line-through']")) {
    window.injected.add((found.closest("svg g[class]") ?? found.parentElement).outerHTML.slice(0, 240));
  }
}
new MutationObserver(look).observe(document, { childList: true, subtree: true });

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const poked = new Set();

// One of each kind, where rows and cards repeat a control.
function fresh(selector) {
  return [...document.querySelectorAll(selector)].filter((control) => {
    const words = control.textContent.includes("<s>") ? "" : control.textContent.replace(/\d/g, "").trim();
    const kind = [control.tagName, control.className, control.id.replace(/\d/g, ""), control.name, words].join();
    return !poked.has(kind) && poked.add(kind);
  });
}

window.hoverOverCharts = async () => {
  for (const chart of document.querySelectorAll(".js-plotly-plot")) {
    for (const slice of [...chart.querySelectorAll(".slice")].slice(0, 3)) {
      slice.dispatchEvent(new MouseEvent("mouseover", { bubbles: true }));
      window.hoverLabels += chart.querySelectorAll(".hovertext").length;
    }
    for (const { text, hovertext, hovertemplate } of chart.data ?? []) {
      const labels = JSON.stringify([text, hovertext, hovertemplate]);
      if (labels.includes("<s>")) window.injected.add(labels.slice(0, 240));
    }
    for (const [curveNumber, trace] of (chart._fullData ?? []).slice(0, 6).entries()) {
      if (!trace.xaxis || trace.visible !== true) continue;
      const where = trace.z ? { xval: 0, yval: 0 } : [{ curveNumber, pointNumber: 0 }];
      chart._hoverdata = undefined;
      Plotly.Fx.hover(chart, where, trace.xaxis + trace.yaxis);
      await pause(60); // Plotly throttles hovering
      window.hoverLabels += chart.querySelectorAll(".hovertext").length;
    }
  }
};

window.typeInPickers = () => {
  const boxes = fresh("input[role=combobox], input[type=search]");
  for (const box of boxes) {
    box.focus();
    box.value = "textarea";
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }
  return boxes.length;
};

// Works one more control, and says whether there was one.
window.workAControl = (() => {
  const waiting = [];
  return () => {
    const controls = "button, summary, select, input[type=radio], [role=tab], .tree-row, [hx-get], tbody tr";
    waiting.push(...fresh(`:is(main, dialog) :is(${controls})`));
    const control = waiting.shift();
    if (control?.options?.length) {
      control.selectedIndex = control.options.length - 1;
      control.dispatchEvent(new Event("change", { bubbles: true }));
    } else {
      control?.click();
    }
    return Boolean(control);
  };
})();
