// Shows a game's drawing, and turns clicks, drags and keys into its actions. It knows no game.

import { ask } from "./ask.js";
import { isTaken } from "./dom.js";
import { Glide } from "./glide.js";
import { centre, element, isTarget } from "./shapes.js";
import { Sight } from "./sight.js";

export { paint } from "./shapes.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const DRAG_PIXELS = 6;
const FRAME = Symbol("frame");

export const hasTargets = (drawing) => drawing.shapes.some(isTarget);

/** What a shape is known by in the next drawing, in which the choices after it may differ. */
const identity = (shape) => JSON.stringify({ ...shape, then: Boolean(shape.then?.length) });

/** For each target, and each choice after it: what tells its place and its meaning from any other. */
function meanings(shapes, before, found = new Map()) {
  for (const shape of shapes.filter(isTarget)) {
    const meaning = before + JSON.stringify([centre(shape), shape.label ?? shape.text, shape.action]);
    meanings(shape.then ?? [], meaning, found.set(shape, meaning));
  }
  return found;
}

export class Board {
  #root;
  #drawing = { shapes: [], keys: {} };
  #match = null;
  #act = null;
  #chosen = []; // the steps of a move so far: each is among the `then` of the one before
  #shapes = []; // what is on show: the drawing's, and then what the last step has opened
  #sources = [];
  #cursor = null; // the point that the keyboard is at
  #hovered = null;
  #drag = null;
  #question = null;
  #glide = new Glide();
  #animation = null;
  #sight = new Sight(() => this.#highlight());
  #meanings = null; // by shape and by key, while presses are guarded

  constructor(root) {
    this.#root = root;
    root.onclick = (event) => this.#drag?.isMoving || this.#choose(this.#indexOf(event.target), event);
    root.onpointerover = ({ target, pointerType }) =>
      this.#hover(pointerType === "touch" ? null : this.#indexOf(target));
    root.onpointerleave = () => this.#hover(null);
    root.onpointerdown = (event) => this.#grab(event);
    root.onpointermove = (event) => this.#pull(event);
    root.onpointerup = root.onpointercancel = (event) => this.#drop(event);
    root.onfocus = root.onblur = () => this.#highlight();
    addEventListener("keydown", (event) => this.#press(event), { capture: true });
  }

  /**
   * `match` has the `game`, `colours` and `players`. Without `act`, the board is only a picture.
   * If it `isGuarded`, a move counts only once the player has had time to see it on offer.
   */
  show(drawing, match, act, isGuarded = false) {
    this.#drawing = drawing;
    this.#match = match;
    this.#guard(isGuarded);
    this.#root.parentElement.style.setProperty("--aspect", drawing.width / drawing.height);
    const moving = drawing.shapes.filter(({ id }) => id != null).map((shape) => [shape.id, centre(shape)]);
    this.#glide.aim([[FRAME, [drawing.left, drawing.top]], ...moving], performance.now());
    this.allow(act);
  }

  allow(act) {
    this.#act = act;
    this.#root.classList.toggle("playable", Boolean(act));
    if (act) this.#root.tabIndex = 0;
    if (this.#match) this.#render();
  }

  #guard(isGuarded) {
    const { left, top, width, height, shapes, keys } = this.#drawing;
    const ofKeys = () => new Map(Object.keys(keys).map((key) => [key, key + JSON.stringify(keys[key])]));
    this.#meanings = isGuarded ? meanings(shapes, String([left, top, width, height]), ofKeys()) : null;
    this.#sight.show([...(this.#meanings?.values() ?? [])]);
  }

  /** A key that is held down makes one move. */
  #isMeant(shapeOrKey, event) {
    return !this.#meanings || (!event.repeat && this.#sight.admits(this.#meanings.get(shapeOrKey), event));
  }

  /** Choosing a piece sends nothing, so it needs no time. */
  #isTooNew(shape) {
    return Boolean(this.#meanings && shape.action) && !this.#sight.has(this.#meanings.get(shape));
  }

  #render() {
    this.#keepWhatStands();
    const root = this.#root;
    const { game, colours, players } = this.#match;
    const cast = JSON.stringify([game, colours, players.map(({ name }) => name)]);
    const sources = this.#shapes.map((shape) => identity(shape) + cast);
    const elements = [...root.children];
    this.#shapes.forEach((shape, index) => {
      if (!elements[index]) root.append(element(shape, index, this.#match));
      else if (sources[index] !== this.#sources[index]) {
        elements[index].replaceWith(element(shape, index, this.#match));
      }
    });
    for (const spare of elements.slice(sources.length)) spare.remove();
    this.#sources = sources;
    this.#highlight();
    this.#animate();
  }

  /** A move that is half made goes on for as long as the drawing still offers it. */
  #keepWhatStands() {
    const sameAs = (shape) => (other) => identity(other) === identity(shape);
    const standing = [];
    for (const step of this.#act ? this.#chosen : []) {
      const found = (standing.at(-1)?.then ?? this.#drawing.shapes).find(sameAs(step));
      if (!found) break;
      standing.push(found);
    }
    this.#chosen = standing;
    this.#shapes = [...this.#drawing.shapes, ...(standing.at(-1)?.then ?? [])];
    const question = this.#question;
    if (question?.dialog.open && !(this.#act && this.#shapes.some(sameAs(question.shape)))) {
      question.dialog.close();
    }
  }

  #animate() {
    const now = performance.now();
    const { width, height, shapes } = this.#drawing;
    this.#root.setAttribute("viewBox", [...this.#glide.at(FRAME, now), width, height].join(" "));
    shapes.forEach((shape, index) => {
      if (shape.id == null || this.#drag?.element === this.#root.children[index]) return;
      const [[x, y], [a, b]] = [this.#glide.at(shape.id, now), centre(shape)];
      this.#root.children[index].style.translate = `${x - a}px ${y - b}px`;
    });
    cancelAnimationFrame(this.#animation);
    if (this.#glide.isMoving(now)) this.#animation = requestAnimationFrame(() => this.#animate());
  }

  #indexOf(part) {
    const target = part.closest(".target");
    return target && Number(target.id.replace("shape-", ""));
  }

  /** Take the next step of a move, begin another, or with null give it up. */
  #choose(index, event) {
    const shape = this.#shapes[index];
    if (!this.#act || (shape?.action && !this.#isMeant(shape, event))) return;
    const before = index < this.#drawing.shapes.length ? [] : this.#chosen;
    if (shape) this.#cursor = centre(shape);
    if (shape?.ask?.length) {
      const send = (action) => this.#send(action);
      this.#question = { shape, dialog: ask(shape, this.#match, this.#root.parentElement, send) };
    } else if (shape?.action) this.#send(shape.action);
    else this.#setChosen(!shape || this.#chosen.includes(shape) ? [] : [...before, shape]);
  }

  #send(action) {
    this.#setChosen([]);
    this.#act?.(action);
  }

  #setChosen(steps) {
    this.#chosen = steps;
    this.#hovered = null;
    this.#render();
  }

  /** Only a mouse drags. A finger that moves is scrolling the page, wherever it came down. */
  #grab({ target, pointerType, button, clientX: x, clientY: y }) {
    const index = this.#indexOf(target);
    const isPiece = index < this.#drawing.shapes.length && this.#shapes[index]?.then?.length;
    const mayDrag = this.#act && isPiece && pointerType === "mouse" && button === 0;
    this.#drag = mayDrag ? { element: this.#root.children[index], x, y, isMoving: false } : null;
  }

  #pull({ clientX, clientY, pointerId, buttons }) {
    const drag = this.#drag;
    if (!drag?.element.isConnected || !buttons) return;
    const [dx, dy] = [clientX - drag.x, clientY - drag.y];
    if (!drag.isMoving) {
      if (Math.hypot(dx, dy) < DRAG_PIXELS) return;
      drag.isMoving = true;
      this.#root.setPointerCapture(pointerId);
      this.#setChosen([this.#shapes[this.#indexOf(drag.element)]]);
    }
    const scale = this.#root.getScreenCTM().a;
    drag.element.style.translate = `${dx / scale}px ${dy / scale}px`;
  }

  #drop(event) {
    const { type, clientX, clientY } = event;
    const drag = this.#drag;
    // The click that follows a drag must still find it.
    setTimeout(() => this.#drag === drag && (this.#drag = null));
    if (!drag?.isMoving) return;
    drag.element.style.translate = "";
    const under = document.elementsFromPoint(clientX, clientY).map((each) => this.#indexOf(each));
    const place = under.find((index) => index >= this.#drawing.shapes.length);
    if (type === "pointerup" && place) this.#choose(place, event);
  }

  #hover(index) {
    this.#hovered = index;
    this.#highlight();
  }

  /** Mark what is chosen, and every shape that does what the one under the pointer or cursor does. */
  #highlight() {
    const root = this.#root;
    const cursor = root.matches(":focus-visible") ? this.#nearest() : null;
    const aim = this.#hovered ?? cursor;
    const aimedAction = JSON.stringify(this.#shapes[aim]?.action ?? "none");
    for (const target of root.querySelectorAll(".target")) {
      const index = this.#indexOf(target);
      const shape = this.#shapes[index];
      target.classList.toggle("aimed", index === aim || JSON.stringify(shape.action) === aimedAction);
      target.classList.toggle("cursor", index === cursor);
      target.ariaExpanded = shape.then?.length ? String(this.#chosen.includes(shape)) : null;
      target.ariaDisabled = this.#act && !this.#isTooNew(shape) ? null : "true";
    }
    if (cursor === null) root.removeAttribute("aria-activedescendant");
    else root.setAttribute("aria-activedescendant", `shape-${cursor}`);
  }

  /** Of the targets for the next step, the nearest to the cursor, or the nearest in a direction. */
  #nearest([dx, dy] = [0, 0]) {
    const { left, top, width, height, shapes } = this.#drawing;
    const [x, y] = this.#cursor ?? [left + width / 2, top + height / 2];
    const first = this.#chosen.length ? shapes.length : 0;
    let best = { index: null, cost: Infinity };
    this.#shapes.forEach((shape, index) => {
      if (index < first || !isTarget(shape)) return;
      const [a, b] = centre(shape);
      const isAhead = (a - x) * dx + (b - y) * dy > 0 || !(dx || dy);
      const aside = Math.abs((a - x) * dy - (b - y) * dx);
      const cost = Math.hypot(a - x, b - y) + 3 * aside;
      if (isAhead && cost < best.cost) best = { index, cost };
    });
    return best.index;
  }

  #press(event) {
    if (!this.#act || isTaken(event) || event.target.closest("dialog")) return;
    const { keys } = this.#drawing;
    if (event.key === "Escape" && this.#chosen.length) {
      this.#cursor = centre(this.#chosen.at(-1));
      this.#setChosen(this.#chosen.slice(0, -1));
    } else if (Object.hasOwn(keys, event.key)) {
      if (this.#isMeant(event.key, event)) this.#send(keys[event.key]);
    } else if (event.target !== this.#root || this.#nearest() === null) return;
    else if (event.key === "Enter" || event.key === " ") this.#choose(this.#nearest(), event);
    else if (event.key in ARROWS) {
      this.#cursor = centre(this.#shapes[this.#nearest()]);
      this.#cursor = centre(this.#shapes[this.#nearest(ARROWS[event.key]) ?? this.#nearest()]);
      this.#hover(null);
    } else return;
    event.preventDefault();
  }
}
