// The charts of a report. This is copied into the file, so it imports nothing.

for (const [id, { data, layout }] of Object.entries(JSON.parse(document.getElementById("figures").textContent))) {
  const font = { family: getComputedStyle(document.body).fontFamily, size: 12 };
  const config = { displayModeBar: false, showSendToCloud: false, responsive: true };
  Plotly.newPlot(id, data, { font, margin: { l: 8, r: 8, t: 8, b: 8 }, ...layout }, config);
}
