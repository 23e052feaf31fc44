// Days and levels, as numbers and in words. A day's number counts from the server's today.

const DAY = 86_400_000;
const LEVELS = ["Not at all interested", "Not interested", "Not very interested", "Slightly put off", "Neutral", "A little interested", "Fairly interested", "Interested", "Very interested"];
const SHORTEST_AHEAD = 14;

export const levelInWords = (level) => LEVELS[Math.round((level + 1) * 4)];
export const dateOf = (today, day) => new Date(Date.parse(today) + Math.round(day) * DAY).toISOString().slice(0, 10);
export const dayOf = (today, date) => (Date.parse(date) - Date.parse(today)) / DAY;
export const dateInWords = (date, parts = { day: "numeric", month: "short", year: "numeric" }) =>
  new Date(date).toLocaleDateString("en-GB", { ...parts, timeZone: "UTC" });

/**
 * The first and last day that a stroke between two days stands for. A finger is far wider than a day, so a
 * stroke that comes within `near` days of today, or lies after it, covers today and the weeks that follow.
 */
export function periodOf(from, to, near) {
  const [first, last] = [Math.min(from, to), Math.max(from, to)].map(Math.round);
  return last < -near ? [first, last] : [Math.min(first, 0), Math.max(last, SHORTEST_AHEAD)];
}
