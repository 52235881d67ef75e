// Shows a game's drawing, and turns clicks and keys into its actions. It knows no game.

import { isTaken, svg } from "./dom.js";

const THEME = ["ink", "paper", "board", "muted", "accent"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function paint(colour, seatColours) {
  if (typeof colour === "number") return seatColours.at(colour % seatColours.length);
  if (THEME.includes(colour)) return `var(--${colour})`;
  return /^(#[0-9a-f]{3,8}|[a-z]+)$/i.test(colour ?? "") ? colour : "none";
}

function outline(shape) {
  const { x, y, width, height } = shape;
  switch (shape.kind) {
    case "rect":
      return ["rect", { x, y, width, height }];
    case "circle":
      return ["circle", { cx: x, cy: y, r: shape.radius }];
    case "line":
      return ["polyline", { points: shape.points.join(" ") }];
    default: // browsers round tiny font sizes, so text is set at 100 and scaled down
      return ["text", { transform: `translate(${x} ${y}) scale(${shape.size / 100})` }, shape.text];
  }
}

function element(shape, index, colours) {
  const [tag, geometry, text] = outline(shape);
  const fill = shape.fill ?? (tag === "text" ? "ink" : null);
  const style = { fill: paint(fill, colours), stroke: paint(shape.stroke, colours) };
  const target = shape.action && {
    id: `shape-${index}`,
    class: fill == null ? "target hollow" : "target",
    role: "button",
    "aria-label": shape.label ?? [shape.action.name, ...Object.values(shape.action.args)].join(" "),
  };
  const attributes = { ...geometry, ...target, "stroke-width": shape.line_width, style };
  return svg(tag, attributes, text, shape.label && svg("title", {}, shape.label));
}

function centre(shape) {
  if (shape.kind === "line") return shape.points[0] ?? [0, 0];
  return [shape.x + (shape.width ?? 0) / 2, shape.y + (shape.height ?? 0) / 2];
}

export class Board {
  #root;
  #drawing = { shapes: [], keys: {} };
  #sources = [];
  #act = null;
  #cursor = null; // the point that the keyboard is at
  #hovered = null;

  constructor(root) {
    this.#root = root;
    root.onclick = ({ target }) => this.#choose(this.#indexOf(target));
    root.onpointerover = ({ target, pointerType }) =>
      this.#hover(pointerType === "touch" ? null : this.#indexOf(target));
    root.onpointerleave = () => this.#hover(null);
    root.onfocus = root.onblur = () => this.#highlight();
    addEventListener("keydown", (event) => this.#press(event), { capture: true });
  }

  /** `act` takes an action. Without it, the board is only a picture. */
  show(drawing, colours, act) {
    const root = this.#root;
    const { left, top, width, height, shapes } = drawing;
    root.setAttribute("viewBox", [left, top, width, height].join(" "));
    root.parentElement.style.setProperty("--aspect", width / height);
    const sources = shapes.map((shape) => JSON.stringify(shape) + colours[0]);
    const elements = [...root.children];
    shapes.forEach((shape, index) => {
      if (!elements[index]) root.append(element(shape, index, colours));
      else if (sources[index] !== this.#sources[index]) {
        elements[index].replaceWith(element(shape, index, colours));
      }
    });
    for (const spare of elements.slice(shapes.length)) spare.remove();
    this.#drawing = drawing;
    this.#sources = sources;
    this.allow(act);
  }

  allow(act) {
    this.#act = act;
    this.#root.classList.toggle("playable", Boolean(act));
    if (act) this.#root.tabIndex = 0;
    this.#highlight();
  }

  #indexOf(target) {
    return target.matches(".target") ? Number(target.id.replace("shape-", "")) : null;
  }

  #choose(index) {
    const shape = this.#drawing.shapes[index];
    if (!shape?.action || !this.#act) return;
    this.#cursor = centre(shape);
    this.#act(shape.action);
  }

  #hover(index) {
    this.#hovered = index;
    this.#highlight();
  }

  /** Mark every shape that does what the one under the pointer or the cursor does. */
  #highlight() {
    const root = this.#root;
    const { shapes } = this.#drawing;
    const cursor = root.matches(":focus-visible") ? this.#nearest() : null;
    const aim = JSON.stringify(shapes[this.#hovered ?? cursor]?.action);
    for (const target of root.querySelectorAll(".target")) {
      const index = this.#indexOf(target);
      target.classList.toggle("aimed", JSON.stringify(shapes[index].action) === aim);
      target.classList.toggle("cursor", index === cursor);
    }
    root.setAttribute("aria-activedescendant", cursor === null ? "" : `shape-${cursor}`);
  }

  /** The target that is nearest the cursor, or the nearest in a direction from it. */
  #nearest([dx, dy] = [0, 0]) {
    const { left, top, width, height, shapes } = this.#drawing;
    const [x, y] = this.#cursor ?? [left + width / 2, top + height / 2];
    let best = { index: null, cost: Infinity };
    shapes.forEach((shape, index) => {
      if (!shape.action) return;
      const [a, b] = centre(shape);
      const isAhead = (a - x) * dx + (b - y) * dy > 0 || !(dx || dy);
      const aside = Math.abs((a - x) * dy - (b - y) * dx);
      const cost = Math.hypot(a - x, b - y) + 3 * aside;
      if (isAhead && cost < best.cost) best = { index, cost };
    });
    return best.index;
  }

  #press(event) {
    if (!this.#act || isTaken(event) || event.target.matches("input")) return;
    const { keys, shapes } = this.#drawing;
    if (Object.hasOwn(keys, event.key)) this.#act(keys[event.key]);
    else if (event.target !== this.#root || this.#nearest() === null) return;
    else if (event.key === "Enter" || event.key === " ") this.#choose(this.#nearest());
    else if (event.key in ARROWS) {
      this.#cursor = centre(shapes[this.#nearest()]);
      this.#cursor = centre(shapes[this.#nearest(ARROWS[event.key]) ?? this.#nearest()]);
      this.#hover(null);
    } else return;
    event.preventDefault();
  }
}
