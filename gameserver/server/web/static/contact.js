// Whether the server can be heard. The client itself takes most of a minute to give up on a silent network.

const BEAT_MS = 1000;
const PING_BEATS = 4;
const PATIENCE_BEATS = 3;
const SLEPT_MS = 2000;

/** It grows while the device sleeps, since only the calendar goes on then. */
const timeSlept = () => Date.now() - performance.now();

export class Contact {
  #me;
  #room;
  #changed;
  #timer = setInterval(() => this.#beat(), BEAT_MS);
  #beats = 0; // since the last ping, or its answer
  #isAsking = false;
  #slept = timeSlept();

  constructor(me, room, changed) {
    [this.#me, this.#room, this.#changed] = [me, room, changed];
  }

  get isLost() {
    return !this.#room.closedBecause && (!this.#me.isOnline || (this.#isAsking && this.#beats >= PATIENCE_BEATS));
  }

  stop() {
    clearInterval(this.#timer);
  }

  #beat() {
    this.#beats += 1;
    if (this.#isAsking) {
      if (this.#beats === PATIENCE_BEATS) this.#changed();
    } else if (Math.abs(timeSlept() - this.#slept) > SLEPT_MS) {
      this.#slept = timeSlept();
      this.#ask(this.#room.look()); // the clocks have missed that time
    } else if (this.#beats >= PING_BEATS && this.#room.isRunning && !document.hidden) this.#ask(this.#me.request("ping"));
  }

  async #ask(request) {
    [this.#isAsking, this.#beats] = [true, 0];
    await request.catch(() => {}); // if the connection has closed, the client says so
    const wasLost = this.isLost;
    [this.#isAsking, this.#beats] = [false, 0];
    if (wasLost) this.#changed();
  }
}
