// Names, times and numbers, as people read them.

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const CLIENTS = {
  native: "",
  xmlbot: "XML bot",
  superlab: "Super-Lab client",
  gomokujson: "Gomoku client",
  objectpackets: "Java client",
};

export function title(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/[_-]/g, " ");
}

/** Such as "Choose map 2". */
export const actionWords = ({ name, args }) =>
  [title(name), ...Object.values(args).filter((each) => typeof each !== "object")].join(" ");

const fromPage = (name) => JSON.parse(document.querySelector(`meta[name=${name}]`)?.content ?? "null");
const GAMES = new Map(Object.entries(fromPage("games") ?? {}));
const ENGINES = new Set(fromPage("engines"));

export const gameTitle = (name) => GAMES.get(name) ?? title(name);

export const isBot = (protocol) => ENGINES.has(protocol);

/** What a player plays with. Our own protocol goes without saying. */
export function clientOf(protocol = "") {
  if (isBot(protocol)) return "bot";
  return Object.hasOwn(CLIENTS, protocol) ? CLIENTS[protocol] : title(protocol);
}

export const seatName = (game, seat) => (game.seats[seat] ? title(game.seats[seat]) : `Seat ${seat + 1}`);

/** Such as "Ada, Bo and Cy". */
export const inWords = (names) => new Intl.ListFormat("en-GB").format(names);

export const count = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;

export function clock(ms) {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const parts = (large, small) => [Math.floor(seconds / large), Math.floor((seconds % large) / small)];
  if (seconds >= DAY) return `${parts(DAY, HOUR).join(" d ")} h`;
  if (seconds >= HOUR) return `${parts(HOUR, MINUTE).join(" h ")} min`;
  const [minutes, rest] = parts(MINUTE, 1);
  return `${minutes}:${String(rest).padStart(2, "0")}`;
}

/** A time that is left, in seconds. With null, it is not known. */
export const countDown = (seconds) => (seconds === null ? "–:––" : clock(seconds * 1000 + 999));

export function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : clock(ms);
}

function span(seconds) {
  if (seconds % DAY === 0) return count(seconds / DAY, "day");
  if (seconds % HOUR === 0) return count(seconds / HOUR, "hour");
  return seconds % MINUTE === 0 ? `${seconds / MINUTE} min` : `${seconds} s`;
}

/** Such as "5 min + 3 s" or "3 days a move". */
export function timeControl({ bank, increment, per_move: perMove }) {
  const whole = bank && span(bank) + (increment ? ` + ${span(increment)}` : "");
  return [whole, perMove && `${span(perMove)} a move`].filter(Boolean).join(", ");
}

export function moment(timestamp) {
  const date = new Date(timestamp);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}

export const dateAndTime = (seconds) =>
  new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** A view as indented lines, which read more easily than JSON. */
export function outline(value, indent = "") {
  const isPlain = (each) => each === null || typeof each !== "object";
  if (isPlain(value)) return ` ${value ?? "none"}`;
  const entries = Object.entries(value);
  if (!entries.length) return " none";
  if (Array.isArray(value) && value.every(isPlain)) return value.map((each) => outline(each)).join(",");
  return entries.map(([key, each]) => `\n${indent}${title(key)}:${outline(each, `${indent}  `)}`).join("");
}
