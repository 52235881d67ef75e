// Works out where moving things are between one drawing and the next.

const LONGEST_MS = 200;
const SLACK = 1.5; // so that a drawing which comes a little late does not make things stop

export class Glide {
  #paths = new Map();
  #movedAt = -Infinity;
  #interval = LONGEST_MS;

  /** Send each thing from where it is now to its new point. One that is new is there at once. */
  aim(points, now) {
    const paths = new Map();
    for (const [id, to] of points) {
      const old = this.#paths.get(id);
      if (!old) paths.set(id, { from: to, to, start: -Infinity, duration: 1 });
      else if (old.to[0] === to[0] && old.to[1] === to[1]) paths.set(id, old);
      else paths.set(id, { from: this.at(id, now), to, start: now, duration: this.#duration(now) });
    }
    this.#paths = paths;
  }

  at(id, now) {
    const { from, to, start, duration } = this.#paths.get(id);
    const left = Math.max(0, 1 - (now - start) / duration);
    return to.map((end, axis) => end + (from[axis] - end) * left);
  }

  isMoving(now) {
    return [...this.#paths.values()].some(({ start, duration }) => now < start + duration);
  }

  /** A little longer than the usual time between two drawings. */
  #duration(now) {
    if (now > this.#movedAt) {
      this.#interval += (Math.min(now - this.#movedAt, LONGEST_MS) - this.#interval) / 4;
      this.#movedAt = now;
    }
    return Math.min(LONGEST_MS, this.#interval * SLACK);
  }
}
