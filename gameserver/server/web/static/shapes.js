// Makes an SVG element of each shape in a game's drawing.

import { svg } from "./dom.js";

const THEME = ["ink", "paper", "board", "muted", "accent"];
const FONT_SIZE = 100; // browsers round tiny font sizes, so text is set large and scaled down

const ruler = new OffscreenCanvas(1, 1).getContext("2d");
ruler.font = `${FONT_SIZE}px system-ui, sans-serif`;

export function paint(colour, seatColours) {
  if (typeof colour === "number") return seatColours.at(colour % seatColours.length);
  if (THEME.includes(colour)) return `var(--${colour})`;
  return /^(#[0-9a-f]{3,8}|[a-z]+)$/i.test(colour ?? "") ? colour : "none";
}

export const isTarget = (shape) => Boolean(shape.action || shape.then?.length);

export function centre(shape) {
  if (shape.kind === "line") return shape.points[0] ?? [0, 0];
  return [shape.x + (shape.width ?? 0) / 2, shape.y + (shape.height ?? 0) / 2];
}

/** Fill in the placeholders that `player_name` gives to the rules. */
export function withNames(text, { players }) {
  return text.replace(/\{player (\d{1,6})\}/g, (whole, seat) => players[Number(seat)]?.name ?? whole);
}

export function labelOf({ label, text, action }, match) {
  const words = label ?? text ?? (action ? [action.name, ...Object.values(action.args)].join(" ") : "Choose");
  return withNames(words, match);
}

function outline(shape, match) {
  const { x, y, width, height } = shape;
  const box = { x, y, width, height };
  switch (shape.kind) {
    case "rect":
      return ["rect", box];
    case "circle":
      return ["circle", { cx: x, cy: y, r: shape.radius }];
    case "line":
      return ["polyline", { points: shape.points.join(" ") }];
    case "image": {
      const href = `images/${match.game}/${encodeURIComponent(shape.file)}`;
      return ["g", {}, [svg("rect", box), svg("image", { ...box, href })]];
    }
    default: {
      const text = withNames(shape.text, match);
      const fitting = shape.max_width ? shape.max_width / ruler.measureText(text).width : Infinity;
      const scale = Math.min(shape.size / FONT_SIZE, fitting);
      return ["text", { transform: `translate(${x} ${y}) scale(${scale})` }, text];
    }
  }
}

export function element(shape, index, match) {
  const [tag, geometry, content] = outline(shape, match);
  const fill = shape.fill ?? (tag === "text" ? "ink" : null);
  const style = { fill: paint(fill, match.colours), stroke: paint(shape.stroke, match.colours) };
  if (isTarget(shape)) style["--fill"] = style.fill === "none" ? "transparent" : style.fill;
  const role = isTarget(shape) ? "button" : shape.label && "img";
  const label = role && labelOf(shape, match);
  const target = isTarget(shape) && {
    id: `shape-${index}`,
    class: fill == null && shape.kind !== "image" ? "target hollow" : "target",
  };
  const meaning = role && { role, "aria-label": label };
  const attributes = { ...geometry, ...target, ...meaning, "stroke-width": shape.line_width, style };
  return svg(tag, attributes, content, shape.label ? svg("title", {}, label) : null);
}

/** Whether a drawing writes the name of each of so many players. */
export function namesAll({ shapes }, players) {
  const named = new Set(shapes.flatMap(({ text }) => text?.match(/\{player \d+\}/g) ?? []));
  return players > 0 && named.size >= players;
}
