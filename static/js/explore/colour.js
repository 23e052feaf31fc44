// The diverging scale, as CSS colours.

import { divergingScale } from "../charts.js";

const channels = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map(Number);

/** A function from a value between -1 and 1 to its fill, and the ink that is legible on it. */
export function palette() {
  const stops = divergingScale().map(([, colour]) => channels(colour));
  return (value) => {
    const place = ((Math.max(-1, Math.min(1, value)) + 1) / 2) * (stops.length - 1);
    const low = Math.min(Math.floor(place), stops.length - 2);
    const [r, g, b] = stops[low].map((from, at) => Math.round(from + (stops[low + 1][at] - from) * (place - low)));
    return { fill: `rgb(${r}, ${g}, ${b})`, ink: 0.299 * r + 0.587 * g + 0.114 * b > 138 ? "#16171d" : "#ffffff" };
  };
}
