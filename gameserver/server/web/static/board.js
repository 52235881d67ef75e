// Shows a game's drawing, and turns clicks, drags and keys into its actions. It knows no game.

import { ask } from "./ask.js";
import { isTaken } from "./dom.js";
import { Glide } from "./glide.js";
import { centre, element, isTarget } from "./shapes.js";

export { paint } from "./shapes.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const DRAG_PIXELS = 6;
const FRAME = Symbol("frame");

export const hasTargets = (drawing) => drawing.shapes.some(isTarget);

/** What a shape is known by in the next drawing, in which the choices after it may differ. */
const identity = (shape) => JSON.stringify({ ...shape, then: Boolean(shape.then?.length) });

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

  constructor(root) {
    this.#root = root;
    root.onclick = ({ target }) => this.#drag?.isMoving || this.#choose(this.#indexOf(target));
    root.onpointerover = ({ target, pointerType }) =>
      this.#hover(pointerType === "touch" ? null : this.#indexOf(target));
    root.onpointerleave = () => this.#hover(null);
    root.onpointerdown = (event) => this.#grab(event);
    root.onpointermove = (event) => this.#pull(event);
    root.onpointerup = root.onpointercancel = (event) => this.#drop(event);
    // A finger on a piece drags it. Anywhere else it scrolls the page.
    root.addEventListener("touchmove", (event) => this.#drag && event.preventDefault(), { passive: false });
    root.onfocus = root.onblur = () => this.#highlight();
    addEventListener("keydown", (event) => this.#press(event), { capture: true });
  }

  /** `match` has the `game`, `colours` and `players`. Without `act`, the board is only a picture. */
  show(drawing, match, act) {
    this.#drawing = drawing;
    this.#match = match;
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
  #choose(index) {
    if (!this.#act) return;
    const shape = this.#shapes[index];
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

  #grab({ target, isPrimary, button, clientX: x, clientY: y }) {
    const index = this.#indexOf(target);
    const isPiece = index < this.#drawing.shapes.length && this.#shapes[index]?.then?.length;
    const mayDrag = this.#act && isPiece && isPrimary && button === 0;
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

  #drop({ type, clientX, clientY }) {
    const drag = this.#drag;
    // The click that follows a drag must still find it.
    setTimeout(() => this.#drag === drag && (this.#drag = null));
    if (!drag?.isMoving) return;
    drag.element.style.translate = "";
    const under = document.elementsFromPoint(clientX, clientY).map((each) => this.#indexOf(each));
    const place = under.find((index) => index >= this.#drawing.shapes.length);
    if (type === "pointerup" && place) this.#choose(place);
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
      target.ariaDisabled = this.#act ? null : "true";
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
    } else if (Object.hasOwn(keys, event.key)) this.#send(keys[event.key]);
    else if (event.target !== this.#root || this.#nearest() === null) return;
    else if (event.key === "Enter" || event.key === " ") this.#choose(this.#nearest());
    else if (event.key in ARROWS) {
      this.#cursor = centre(this.#shapes[this.#nearest()]);
      this.#cursor = centre(this.#shapes[this.#nearest(ARROWS[event.key]) ?? this.#nearest()]);
      this.#hover(null);
    } else return;
    event.preventDefault();
  }
}
