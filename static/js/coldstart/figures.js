// The pictures of a community and of an initial profile.

import { clipped, plain, token } from "../charts.js";

const TOPICS_COLOURED = 6;
const NAMED = 40;
const BARS = 16;

const sumOf = (values) => values.reduce((sum, value) => sum + value, 0);
const total = (ties) => sumOf(Object.values(ties));

export const tieText = (ties) =>
  Object.entries(ties)
    .map(([kind, count]) => (kind === "authorship" ? `${count} joint publication${count > 1 ? "s" : ""}` : count > 1 ? `${kind} × ${count}` : kind))
    .join(", ") || "through others";

/** Direct ties on an inner ring, and the others outside. Each follows somebody it is tied to, which keeps lines short. */
function places({ person, members, links }) {
  const strength = new Map(links.flatMap(({ between: [a, b], ties }) => [[`${a}\n${b}`, total(ties)], [`${b}\n${a}`, total(ties)]]));
  const tie = (a, b) => strength.get(`${a.person}\n${b.person}`) ?? 0;
  const left = new Set(members);
  const order = [];
  const visit = (member) => {
    if (!left.delete(member)) return;
    order.push(member);
    const near = [...left].filter((other) => tie(member, other));
    near.sort((a, b) => Boolean(total(a.ties)) - Boolean(total(b.ties)) || tie(member, b) - tie(member, a)).forEach(visit);
  };
  members.forEach(visit);
  const inner = members.every(({ ties }) => total(ties)) ? 1 : 0.6;
  const radii = order.map(({ ties }) => (total(ties) ? inner : 1));
  // Neighbours on the inner ring need the widest angle, and neighbours on different rings the narrowest.
  const gaps = radii.map((radius, at) => (radius === radii.at(at - 1) ? radius ** -2 : 0.7));
  const found = order.map((member, at) => {
    const [angle, radius] = [(2 * Math.PI * (sumOf(gaps.slice(0, at + 1)) - gaps[0] / 2)) / Math.max(sumOf(gaps), 3), radii[at]];
    return [member.person, [radius * Math.sin(angle), radius * Math.cos(angle)]];
  });
  return { at: new Map([[person, [0, 0]], ...found]), rings: [...new Set([inner, 1])] };
}

/** Members by top topic; the rarer topics share one group. */
function byTopic(members) {
  const groups = [...Map.groupBy(members, ({ topics }) => topics[0] ?? "")].sort((a, b) => b[1].length - a[1].length);
  const named = groups.filter(([topic]) => topic).slice(0, TOPICS_COLOURED);
  const rest = groups.filter((group) => !named.includes(group)).flatMap(([, people]) => people);
  return rest.length ? [...named, ["", rest]] : named;
}

export function communityFigure(community) {
  const { at, rings } = places(community);
  const points = (people) => ({ x: people.map((person) => at.get(person)[0]), y: people.map((person) => at.get(person)[1]) });
  const weights = Map.groupBy(community.links, ({ between, ties }) => Math.min(5, Math.round(1 + Math.log2(total(ties)))) * (between.includes(community.person) ? 1 : -1));
  const lines = [...weights].map(([weight, links]) => ({
    ...Object.fromEntries(["x", "y"].map((axis) => [axis, links.flatMap(({ between }) => [...points(between)[axis], null])])),
    mode: "lines",
    line: { width: Math.abs(weight), color: token("muted") },
    opacity: weight > 0 ? 0.6 : 0.3,
    hoverinfo: "skip",
    showlegend: false,
  }));
  const outward = ([x, y]) => `${y > 0.25 ? "top" : y < -0.25 ? "bottom" : "middle"} ${x > 0.25 ? "right" : x < -0.25 ? "left" : "center"}`.replace("middle center", "top center");
  const scale = Math.min(1, 5 / Math.sqrt(community.members.length));
  const people = byTopic(community.members).map(([topic, members]) => ({
    ...points(members.map(({ person }) => person)),
    name: plain(clipped(topic || "Another topic, or none", 34)),
    mode: "markers+text",
    text: members.map((member) => (community.members.indexOf(member) < NAMED ? plain(clipped(member.name, 20)) : "")),
    textposition: members.map(({ person }) => outward(at.get(person))),
    textfont: { color: token("text") },
    cliponaxis: false,
    zorder: 1,
    customdata: members.map(({ person }) => person),
    hoverinfo: "text",
    hovertext: members.map(({ name, confidence, ties, topics }) =>
      [`<b>${plain(name)}</b>`, `Confidence ${confidence.toFixed(2)}, ${plain(tieText(ties))}`, ...topics.map(plain)].join("<br>")),
    marker: { size: members.map(({ confidence }) => scale * (8 + 26 * Math.sqrt(confidence))), opacity: 1, line: { color: token("surface"), width: 2 }, ...(topic ? {} : { color: token("muted") }) },
  }));
  const circle = (r) => ({ type: "circle", x0: -r, x1: r, y0: -r, y1: r, layer: "below", line: { color: token("line"), width: 1, dash: "dot" } });
  const centre = { x: 0, y: 0, text: `<b>${plain(clipped(community.name, 24))}</b>`, showarrow: false, bgcolor: token("text"), borderpad: 6, font: { color: token("surface") } };
  const axis = { visible: false, fixedrange: true, range: [-1.2, 1.2] };
  const layout = { xaxis: axis, yaxis: { ...axis, scaleanchor: "x" }, shapes: rings.map(circle), annotations: [centre], showlegend: true, legend: { orientation: "h", y: 0, itemsizing: "constant", itemclick: false, itemdoubleclick: false } };
  return { data: [...people, ...lines], layout };
}

export function profileFigure(topics) {
  const shown = topics.slice(0, BARS);
  const positions = shown.map((_, at) => at);
  const bars = (part, name) => ({
    type: "bar",
    orientation: "h",
    name,
    y: positions,
    x: shown.map((topic) => topic[part]),
    customdata: shown.map(({ label }) => plain(label)),
    marker: { opacity: shown.map(({ inferred }) => (inferred ? 0.45 : 1)) },
    hovertemplate: `%{customdata}<br>${name}: %{x:.3f}<extra></extra>`,
  });
  const ticktext = shown.map(({ label, inferred }) => `${plain(clipped(label, 28))}${inferred ? " ↑" : ""} `);
  const layout = {
    barmode: "stack",
    xaxis: { fixedrange: true, title: { text: "Interest" } },
    yaxis: { tickvals: positions, ticktext, range: [Math.max(shown.length, 8) - 0.5, -0.5], showgrid: false, zeroline: false, fixedrange: true },
    legend: { orientation: "h", y: 1, yanchor: "bottom", x: 1, xanchor: "right", traceorder: "normal" },
  };
  return { data: [bars("own", "Publications"), bars("community", "Community")], layout };
}
