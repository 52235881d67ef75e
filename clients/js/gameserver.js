// The client of the `native` protocol, for browsers and Node. gameserver.d.ts describes its names.

/** @import * as Api from "./gameserver.js" */
/** @typedef {{ action: string, args: object, decision?: number }} Act */
/** @typedef {{ match: string, seat: number, open: number, unanswered: number, offered: number | null }} Decisions */

const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 3000;
const QUIET_MS = 15_000;
const CHAT_KEPT = 200;
const EVENTS_KEPT = 200;
const MOST_SENDS = 3; // the act itself may be what breaks the connection

/** @type {typeof Api.connect} */
export async function connect(url, options = {}) {
  const client = new Client(new URL(String(url).replace(/\/?$/, "/")), options);
  await client.logIn();
  return client;
}

/** @implements {Api.Refusal} */
export class Refusal extends Error {
  name = "Refusal";

  /** @param {Api.Code} code @param {string} reason */
  constructor(code, reason, hint = {}) {
    super(reason);
    this.code = code;
    this.hint = hint;
  }

  /** The hint of an `illegal` action is the game's own. */
  get isSuspension() {
    return this.code !== "illegal" && "suspended" in this.hint;
  }
}

const offline = () => new Refusal("offline", "There is no connection to the server.");
const unanswered = () => new Refusal("unanswered", "The connection was lost before the server answered.");
const roomClosed = () => new Refusal("conflict", "The room has closed.");
const notPlayed = () => new Refusal("offline", "The connection was lost, and the move was not played.");

/** @type {typeof Api.applyPatch} */
export function applyPatch(old, patch) {
  if (Array.isArray(patch)) return patch[0];
  if (patch === null || typeof patch !== "object") return patch;
  if (Array.isArray(old)) {
    const { splice: [start, count, ...added] = [0, 0], ...changes } = patch;
    const items = [...old];
    for (const index in changes) items[+index] = applyPatch(items[+index], changes[index]);
    return items.slice(0, start).concat(added, items.slice(start + count));
  }
  const fields = new Map(Object.entries(old)); // in a map, "__proto__" is a key like any other
  for (const [key, change] of Object.entries(patch)) {
    if (Array.isArray(change) && !change.length) fields.delete(key);
    else fields.set(key, applyPatch(fields.get(key), change));
  }
  return Object.fromEntries(fields);
}

/** @template Events */
class Emitter {
  /** @type {Map<keyof Events, Set<(value: any) => void>>} */
  #listeners = new Map();

  /** @type {Api.Listenable<Events>["on"]} */
  on(name, listener) {
    const listeners = this.#listeners.get(name) ?? new Set();
    this.#listeners.set(name, listeners.add(listener));
    if (name === "change") queueMicrotask(() => listeners.has(listener) && listener(/** @type {any} */ (undefined)));
    return () => void listeners.delete(listener);
  }

  /** @template {keyof Events} Name @param {Name} name @param {Events[Name]} [value] */
  emit(name, value) {
    for (const listener of [...(this.#listeners.get(name) ?? [])]) {
      try {
        listener(value);
      } catch (error) {
        queueMicrotask(() => {
          throw error; // it is reported as uncaught, and the client's own work goes on
        });
      }
    }
  }
}

/** One WebSocket. It pairs answers with requests, and notices when the network has gone silent. */
class Connection {
  /** @type {{ answered: (answer: any) => void, failed: (why: Refusal) => void }[]} */
  #pending = []; // answers come in the order of their requests (NP-1)
  #socket;
  #lost;
  #watchdog;
  #quietChecks = 0;

  /** @param {URL} url @param {(news: any) => void} heard @param {() => void} lost */
  constructor(url, heard, lost) {
    this.#lost = lost;
    const socket = (this.#socket = new WebSocket(url));
    this.opened = new Promise((answered, reject) => this.#pending.push({ answered, failed: () => reject(offline()) }));
    socket.onopen = () => this.#pending.shift()?.answered(null);
    socket.onclose = socket.onerror = () => this.close();
    socket.onmessage = ({ data }) => {
      this.#quietChecks = 0;
      const message = JSON.parse(data);
      if (!("id" in message)) heard(message);
      else if (message.type !== "refused") this.#pending.shift()?.answered(message);
      else this.#pending.shift()?.failed(new Refusal(message.code, message.reason, message.hint));
    };
    this.#watchdog = setInterval(() => this.#check(), QUIET_MS);
  }

  get isOpen() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  /**
   * `take` is given the answer before any later news is heard, which a promise could not ensure.
   * @param {string} type @param {object} [fields] @param {(answer: any) => any} [take]
   * @returns {Promise<any>}
   */
  request(type, fields, take = (answer) => answer) {
    return new Promise((resolve, failed) => {
      if (!this.isOpen) throw offline();
      this.#socket.send(JSON.stringify({ ...fields, type }));
      this.#pending.push({ answered: (answer) => resolve(take(answer)), failed });
    });
  }

  close() {
    const socket = this.#socket;
    if (!socket.onmessage) return;
    socket.onopen = socket.onmessage = socket.onclose = socket.onerror = null;
    clearInterval(this.#watchdog);
    socket.close();
    for (const { failed } of this.#pending.splice(0)) failed(unanswered());
    this.#lost();
  }

  #check() {
    this.#quietChecks += 1;
    if (this.#quietChecks === 2) this.request("ping").catch(() => {});
    if (this.#quietChecks > 2) this.close();
  }
}

/** @extends {Emitter<Api.ClientEvents>} @implements {Api.Client} */
class Client extends Emitter {
  player = { id: "", name: "", protocol: "", guest: true };
  secret = "";
  /** @type {string | null} */
  token = null;
  /** @type {string | null} */
  announcement = null;
  /** @type {Room | null} */
  room = null;
  isOnline = false;
  /** @type {Connection | undefined} */
  #connection;
  #options;
  #isClosed = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retry;

  /** @param {URL} url @param {Api.ConnectOptions} options */
  constructor(url, options) {
    super();
    this.url = url;
    this.#options = options;
  }

  /** @type {Api.Client["quickMatch"]} */
  quickMatch(game, { timeControl, ...terms } = {}) {
    return this.enter("quick_match", { game, ...terms, time_control: timeControl });
  }

  /** @type {Api.Client["createRoom"]} */
  createRoom(game, { timeControl, ...terms } = {}) {
    return this.enter("create_room", { game, ...terms, time_control: timeControl });
  }

  /** @type {Api.Client["join"]} */
  join(room, key, { seat } = {}) {
    return this.enter("join", { room, key, seat });
  }

  /** @type {Api.Client["joinByCode"]} */
  joinByCode(code, { seat } = {}) {
    return this.enter("join", { code, seat });
  }

  /** @type {Api.Client["watch"]} */
  watch(room, key) {
    return this.enter("watch", { room, key });
  }

  /** @type {Api.Client["rematch"]} */
  rematch(match) {
    return this.enter("rematch", { match });
  }

  /** @type {Api.Client["decline"]} */
  async decline(id, key) {
    /** @type {Room} */
    const room = await this.enter("watch", { room: id, key });
    try {
      await this.request("decline");
    } finally {
      // A `watch` takes up a seat that this player holds there, and `leave` would give that up.
      await (room.holdsPlace ? room.stepAway() : room.leave()).catch(() => room.close("left"));
    }
  }

  async myRooms() {
    return (await this.request("my_rooms")).rooms;
  }

  async inbox() {
    const { rematches, results } = await this.request("inbox");
    return { rematches, results };
  }

  /** @param {string} match */
  async seen(match) {
    await this.request("seen", { match });
  }

  /** @param {string} [game] */
  async listRooms(game) {
    /** @type {Api.RoomInfo[]} */
    const all = [];
    for (;;) {
      const { rooms, more } = await this.request("list_rooms", { game, after: all.at(-1)?.id });
      all.push(...rooms);
      if (!more) return all;
    }
  }

  async listGames() {
    return (await this.request("list_games")).games;
  }

  /** @type {Connection["request"]} */
  async request(type, fields, take) {
    if (!this.isOnline || !this.#connection) throw offline();
    return this.#connection.request(type, fields, take);
  }

  /** @param {string} type @param {object} fields */
  enter(type, fields) {
    return this.request(type, fields, ({ scene }) => this.#show(scene));
  }

  /** The web API's record of a match, or null if it is not over. @param {string} id */
  async endedMatch(id) {
    const stored = await this.#storedMatch(id);
    return stored.reason ? stored : null;
  }

  /** @param {string} id */
  async #storedMatch(id) {
    const address = new URL(`api/matches/${id}`, this.url.href.replace(/^ws/, "http"));
    const response = await fetch(address, { signal: AbortSignal.timeout(QUIET_MS) });
    if (response.status >= 500) throw offline();
    return response.ok ? response.json() : {};
  }

  /** @param {Refusal | null} why */
  close(why = null) {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.isOnline = false;
    clearTimeout(this.#retry);
    this.#connection?.close();
    this.room?.close("disconnected");
    this.emit("closed", why);
  }

  /** Open a connection, say who this is, and go back to the room if there was one. */
  async logIn() {
    const { jwt, drawings, tabs, ...given } = this.#options;
    const proof = jwt ? { jwt: typeof jwt === "function" ? await jwt() : jwt } : this.#proof(given);
    const secret = this.secret ? undefined : given.secret; // at first, an account gets that guest's seats
    if (this.#isClosed) return;
    const address = new URL("ws", this.url.href.replace(/^http/, "ws"));
    const connection = new Connection(address, (news) => this.#hear(news), () => this.#lose());
    this.#connection = connection;
    try {
      await connection.opened;
      const hello = { secret, ...proof, patches: true, drawings, tabs };
      const hasScene = await connection.request("hello", hello, (welcome) => this.#greet(welcome));
      if (this.room && !hasScene) await this.#goBack(connection, this.room);
      await this.room?.catchUp();
      if (!connection.isOpen) throw offline();
    } catch (failure) {
      connection.close();
      throw failure;
    }
    this.isOnline = true;
    this.emit("online");
    this.room?.announce();
  }

  /** @param {Api.ConnectOptions} given */
  #proof({ name, password, create, token, secret }) {
    if (password) return { name, password, create }; // a token would expire
    return token ? { token } : { name, secret: this.secret || secret };
  }

  /** @param {any} welcome */
  #greet({ player, secret, token, announcement, scene }) {
    Object.assign(this, { player, secret, token, announcement });
    return scene && this.#show(scene);
  }

  /** @param {any} scene */
  #show(scene) {
    if (this.room?.id !== scene.room.id) this.room?.close("lost");
    this.room ??= new Room(this, scene.room);
    this.room.missed = scene.missed ?? [];
    this.room.show(scene);
    return this.room;
  }

  /** @param {Connection} connection @param {Room} room */
  async #goBack(connection, room) {
    try {
      if (room.holdsPlace && !(await this.#isSeatKept(connection, room))) throw roomClosed();
      const place = { room: room.id, key: room.key };
      await connection.request(room.holdsPlace ? "join" : "watch", place, ({ scene }) => this.#show(scene));
    } catch (/** @type {any} */ failure) {
      if (isPassing(failure)) throw failure;
      if (failure.isSuspension) room.suspension = failure;
      room.miss();
      if (!room.suspension) await room.catchUp();
      room.close("lost");
    }
  }

  /**
   * After a welcome with no scene. Asking for `my_rooms` would make any client one with `tabs` (NP-24).
   * @param {Connection} connection @param {Room} room
   */
  async #isSeatKept(connection, { id, code, info: { match, screen } }) {
    // A party's room keeps a place for longer than a login leads back to it. Its `join` will tell.
    if (!this.#options.tabs && !this.player.guest && (code || screen)) return true;
    if (!this.#options.tabs) return Boolean(match && (await this.#storedMatch(match.id)).suspended);
    /** @type {Api.RoomInfo[]} */
    const held = (await connection.request("my_rooms")).rooms;
    return held.some((each) => each.id === id);
  }

  #lose() {
    if (!this.isOnline) return;
    this.isOnline = false;
    this.#reconnect(FIRST_RETRY_MS);
    this.emit("offline");
    this.room?.emit("change");
  }

  /** The wait is partly random, so that a restarted server's clients do not all come at once. */
  #reconnect(/** @type {number} */ wait) {
    if (this.#isClosed) return;
    const again = (/** @type {any} */ failure) =>
      isPassing(failure) ? this.#reconnect(Math.min(2 * wait, LONGEST_RETRY_MS)) : this.close(failure);
    this.#retry = setTimeout(() => this.logIn().catch(again), wait * (0.5 + Math.random() / 2));
  }

  /** @param {any} news */
  #hear({ type, ...news }) {
    if (type === "invited") this.emit(type, news);
    else if (type === "announcement") this.emit(type, (this.announcement = news.text));
    else if (type === "superseded") this.close(new Refusal(type, "You are playing elsewhere, or were logged out."));
    else if (type === "suspended") this.#hearOfSuspension(news);
    else this.room?.hear(type, news);
  }

  /** It may be about any of this player's rooms. @param {Api.Suspension} news */
  #hearOfSuspension(news) {
    if (this.room?.id === news.room) this.room.suspension = new Refusal("conflict", news.text, { suspended: news.reason });
    this.emit("suspended", news);
  }
}

/** Whether trying again could help. @param {unknown} failure */
function isPassing(failure) {
  return !(failure instanceof Refusal) || ["offline", "unanswered", "failed"].includes(failure.code);
}

/** @extends {Emitter<Api.RoomEvents>} @implements {Api.Room} */
class Room extends Emitter {
  /** @type {string | null} */
  key = null;
  /** @type {string | null} */
  code = null;
  /** @type {Api.Mark[]} */
  missed = [];
  /** @type {Api.Match | null} */
  match = null;
  /** @type {number | null} */
  seat = null;
  /** @type {any} */
  view = null;
  /** @type {any} */
  waitingView = null;
  /** @type {any} */
  drawing = null;
  /** @type {Api.GameEvent[]} */
  events = [];
  /** @type {Api.Outcome | null} */
  outcome = null;
  /** @type {number[]} */
  onTurn = [];
  /** @type {Api.Entry[]} */
  moves = [];
  /** @type {Api.Message[]} */
  chat = [];
  /** @type {number | null} */
  countdown = null;
  /** @type {string | null} */
  startRefusal = null;
  /** @type {Api.Player | null} */
  undoAsker = null;
  /** @type {Api.ClosedBecause | null} */
  closedBecause = null;
  /** @type {Refusal | null} */
  suspension = null;
  #client;
  #playerId = "";
  /** @type {any} The next patch is against it. */
  #sentView = null;
  /** @type {Api.Question | null} */
  #question = null;
  /** @type {number | null} */
  #undoSeat = null;
  /** @type {Api.Clocks | null} */
  #clocks = null;
  #clockedAt = 0;
  /**
   * This seat's numbers, while a match runs in turns (NP-26). `open` is the newest that the server has given,
   * `unanswered` the first after this client's own acts, and `offered` the one for which `turns` gave its view.
   * @type {Decisions | null}
   */
  #decisions = null;
  /** @type {Promise<unknown> | null} The last numbered act, until it is settled. */
  #lastAct = null;
  /** @type {(() => void)[]} For acts that are accepted, and wait for the news that shows them. */
  #accepted = [];
  #changes = 0;

  /** @param {Client} client @param {Api.RoomInfo} info */
  constructor(client, info) {
    super();
    this.#client = client;
    this.id = info.id;
    this.info = info;
    this.on("change", () => (this.#changes += 1));
  }

  get members() {
    return this.info.members;
  }

  get me() {
    return this.members.find(({ id }) => id === this.#playerId) ?? null;
  }

  get isScreen() {
    return this.info.screen?.id === this.#playerId;
  }

  get isHost() {
    return (this.info.screen ?? this.members[0])?.id === this.#playerId;
  }

  /** As a player or as the screen, and not as a watcher. */
  get holdsPlace() {
    return this.isScreen || this.me !== null;
  }

  get offers() {
    return this.info.offers ?? [];
  }

  get isRunning() {
    return this.info.match !== null && !this.closedBecause;
  }

  get isMyTurn() {
    return this.#client.isOnline && this.isRunning && this.onTurn.includes(this.seat ?? -1);
  }

  get question() {
    return this.isRunning ? this.#question : null;
  }

  get canUndoAlone() {
    return this.isRunning && this.seat !== null && this.#undoSeat === this.seat;
  }

  get clocks() {
    if (!this.#clocks) return null;
    const { left, banks, timers } = this.#clocks;
    const gone = this.isRunning ? (performance.now() - this.#clockedAt) / 1000 : 0;
    const run = (/** @type {number} */ time) => Math.max(0, time - gone);
    const runOnTurn = (/** @type {number[]} */ times) =>
      times.map((time, seat) => (this.onTurn.includes(seat) ? run(time) : time));
    const running = Object.entries(timers).map(([name, time]) => [name, run(time)]);
    return { left: runOnTurn(left), banks: runOnTurn(banks), timers: Object.fromEntries(running) };
  }

  /** A real-time match has no clocks for its seats, and no history. */
  get #takesTurns() {
    return Boolean(this.#clocks?.left.length);
  }

  /** @param {string} action @returns {Promise<void>} */
  async act(action, args = {}) {
    const decisions = this.#decisions;
    try {
      await (decisions ? this.#queue({ action, args }, decisions) : this.#send({ action, args }, null));
    } catch (/** @type {any} */ failure) {
      this.#changes += 1; // so that `turns` gives the turn again
      if (!this.suspension || failure.isSuspension) throw failure;
      if (failure.code !== "unanswered") throw this.suspension;
      throw new Refusal(failure.code, `${failure.message} ${this.suspension.message}`, this.suspension.hint);
    }
  }

  async *turns() {
    const earlier = this.outcome; // between matches, it waits for the next
    const isOver = () => this.closedBecause || (this.outcome && this.outcome !== earlier);
    for (let seen = -1; ; ) {
      await this.until(() => isOver() || (this.isMyTurn && this.#changes !== seen));
      if (this.suspension) throw this.suspension;
      if (isOver()) return;
      seen = this.#changes;
      const decisions = this.#decisions;
      if (decisions) decisions.offered = decisions.open;
      try {
        yield this.view;
      } finally {
        if (decisions) decisions.offered = null;
      }
    }
  }

  /** @type {Api.Room["until"]} */
  until(condition) {
    return new Promise((resolve, reject) => {
      const stop = this.on("change", () => {
        if (condition()) resolve();
        else if (this.closedBecause) reject(this.suspension ?? roomClosed());
        else return;
        stop();
      });
    });
  }

  async undo() {
    const isAlone = this.canUndoAlone;
    const seen = await this.#request("undo", {}, () => this.#changes);
    if (isAlone) await this.until(() => this.#changes !== seen);
  }

  answer = (/** @type {unknown} */ value) => this.act("answer", { value });
  look = () => this.#do("look", {}, ({ scene }) => [this.show(scene), this.emit("change")]);
  legal = async () => (await this.#request("legal")).actions;
  say = (/** @type {string} */ text) => this.#do("chat", { text });
  ready = () => this.#do("ready");
  takeSeat = (/** @type {number | null} */ seat) => this.#do("take_seat", { seat });
  start = () => this.#do("start");
  stop = () => this.#do("stop");
  kick = (/** @type {string} */ player) => this.#do("kick", { player });
  resign = () => this.#do("resign");
  answerUndo = (/** @type {boolean} */ agree) => this.#do("answer_undo", { agree });
  leave = () => this.#do("leave", {}, () => this.close("left"));
  stepAway = () => this.#do("step_away", {}, () => this.close("left"));

  /** @type {Connection["request"]} */
  async #request(type, fields, take) {
    if (this.closedBecause) throw this.suspension ?? roomClosed();
    return this.#client.request(type, fields, take);
  }

  /** @type {(...request: Parameters<Connection["request"]>) => Promise<void>} */
  async #do(type, fields, take) {
    await this.#request(type, fields, take);
  }

  // Playing each act once, and only for the decision that it was meant for

  /** Numbered acts go one at a time. @param {Act} act @param {Decisions} decisions */
  async #queue({ action, args }, decisions) {
    if (!this.#client.isOnline) throw offline();
    const meant = decisions.offered ?? decisions.open;
    const copy = JSON.parse(JSON.stringify(args)); // the program may change its own while this waits
    const play = () => this.#play({ action, args: copy, decision: Math.max(meant, decisions.unanswered) }, decisions);
    const playing = (this.#lastAct = this.#lastAct?.then(play, play) ?? play());
    try {
      await playing;
    } finally {
      if (this.#lastAct === playing) this.#lastAct = null;
    }
  }

  /** @param {Required<Act>} act @param {Decisions} decisions */
  async #play(act, decisions) {
    if (this.#decisions !== decisions) throw new Refusal("conflict", "The match is over.");
    let mayBeTransient = false;
    const lost = () => (mayBeTransient ? unanswered() : notPlayed());
    for (let sends = 0; sends < MOST_SENDS && this.#decisions === decisions; sends += 1) {
      try {
        return await this.#send(act, decisions);
      } catch (/** @type {any} */ failure) {
        if (failure.code === "out_of_turn") decisions.offered = null;
        if (!sends && failure.code !== "unanswered") throw failure;
        if (["unanswered", "offline"].includes(failure.code)) await this.until(() => this.#isBackOrClosed);
        else if (this.#decisions === decisions) throw failure.code === "out_of_turn" ? lost() : failure;
      }
      if (!sends) mayBeTransient = await this.#mayBeTransient(act.action);
      // It may have been played, and left its number open.
      if (mayBeTransient && this.#decisions === decisions && decisions.open === act.decision) throw unanswered();
    }
    if (this.#decisions === decisions) throw decisions.open === act.decision ? notPlayed() : unanswered();
    if (this.closedBecause === "disconnected") throw unanswered();
    const stored = await this.#client.endedMatch(decisions.match).catch(() => null);
    if (!stored) throw unanswered();
    if (stored.answered[decisions.seat] !== act.decision) throw lost();
  }

  /** True too if the server cannot be asked. @param {string} action */
  async #mayBeTransient(action) {
    /** @type {Api.GameInfo[]} */
    const games = await this.#client.listGames().catch(() => []);
    return games.find(({ name }) => name === this.info.game)?.transient_actions?.includes(action) ?? true;
  }

  get #isBackOrClosed() {
    return this.#client.isOnline || this.closedBecause;
  }

  /**
   * Resolves once the room shows the act.
   * @param {Act} act @param {Decisions | null} decisions @returns {Promise<void>}
   */
  #send(act, decisions) {
    return this.#request("act", act, ({ decision: next }) => {
      if (decisions) {
        const isRepeat = this.#decisions !== decisions || decisions.open !== act.decision;
        decisions.unanswered = next;
        decisions.open = Math.max(decisions.open, next);
        if (isRepeat) return null; // no news will follow
      }
      return new Promise((resolve) => this.#accepted.push(() => resolve(null)));
    });
  }

  // What the client tells it

  /** Take a scene, on entering or on coming back. @param {any} scene */
  show(scene) {
    const isSame = this.match && this.match.id === scene.room.match?.id;
    this.#playerId = this.#client.player.id;
    this.key = scene.key;
    this.code = scene.code ?? null;
    this.countdown = this.suspension = null;
    this.undoAsker = scene.room.match?.players[scene.undo_asker] ?? null;
    if (!scene.room.match) this.miss();
    this.#setInfo(scene.room);
    if (scene.room.match) {
      this.#begin(scene);
      if (!isSame) this.emit("started", scene.room.match);
    } else this.waitingView = this.#sentView = scene.view;
    if (!scene.room.match && scene.view !== null) this.drawing = null; // the waiting room's will follow
    for (const line of newLines(this.chat, scene.chat ?? [])) this.#addLine(line);
  }

  /** No match runs now, so any that did has ended unseen. */
  miss() {
    this.#setClocks(null);
    this.info = { ...this.info, match: null };
    this.onTurn = [];
    this.#decisions = null;
  }

  /** Ask the web API for the end of a match that ended while there was no connection. */
  async catchUp() {
    const { match } = this;
    const stored = match && !this.isRunning && !this.outcome && (await this.#client.endedMatch(match.id));
    if (!stored || match !== this.match) return;
    const { reason, results, ranks, winner_seat: winner, scores, note } = stored;
    this.#end({ reason, results, ranks, winner, scores, note });
  }

  /** @param {string} type @param {any} news */
  hear(type, news) {
    switch (type) {
      case "room":
        this.countdown = null;
        this.#setInfo(news.room);
        if (news.player.id === this.#playerId && news.change === "kicked") return this.close("kicked");
        break;
      case "countdown":
        this.countdown = news.seconds;
        break;
      case "start_refused":
        this.countdown = null;
        this.#setInfo(news.room);
        this.emit("startRefused", (this.startRefusal = news.reason));
        break;
      case "started":
        this.#setInfo(news.room);
        this.#begin(news);
        this.emit("started", news.room.match);
        for (const event of news.events ?? []) this.emit("event", event);
        break;
      case "entry":
      case "view":
        this.#advance(news);
        for (const event of news.events ?? []) this.emit("event", event);
        return this.announce();
      case "redrawn":
        this.drawing = applyPatch(this.drawing, news.patch);
        break;
      case "undo_asked":
        this.undoAsker = news.player;
        break;
      case "undo_declined":
        this.undoAsker = null;
        if (news.player.id === this.#playerId) this.emit("undoDeclined");
        break;
      case "chat":
        this.#addLine(news);
        break;
      case "ended":
        this.miss();
        this.info = news.room;
        this.#end(news.outcome);
        return this.announce();
      case "closed":
        return this.close("closed");
    }
    this.emit("change");
  }

  /** @param {Api.ClosedBecause} why */
  close(why) {
    if (this.closedBecause) return;
    this.#setClocks(null);
    this.closedBecause = this.suspension ? "suspended" : why;
    if (this.#client.room === this) this.#client.room = null;
    this.#decisions = null;
    this.emit("closed", this.closedBecause);
    this.announce();
  }

  /** @param {Api.RoomInfo} info */
  #setInfo(info) {
    this.info = info;
    this.match = info.match ?? this.match;
  }

  /** @param {any} start A scene, or the news that a match has started. */
  #begin({ room, seat, view, on_turn: onTurn, history, clocks, decision = null, events = [], ...rest }) {
    this.outcome = this.drawing = this.countdown = this.startRefusal = this.#clocks = null;
    Object.assign(this, { seat, view, onTurn, events, waitingView: null, moves: history.filter(isMove) });
    this.#sentView = view;
    this.#noteOffers(rest);
    this.#setClocks(clocks);
    const match = room.match.id;
    if (decision === null || !this.#takesTurns) this.#decisions = null;
    else if (this.#decisions && this.#decisions.match === match) this.#decisions.open = decision;
    else this.#decisions = { match, seat, open: decision, unanswered: decision, offered: null };
  }

  /** @param {Api.Message} line */
  #addLine(line) {
    this.chat = [...this.chat.slice(1 - CHAT_KEPT), line];
    this.emit("chat", line);
  }

  /** @param {any} news */
  #advance(news) {
    const { entry } = news;
    this.#setClocks(news.clocks);
    this.#sentView = "patch" in news ? applyPatch(this.#sentView, news.patch) : (news.view ?? this.#sentView);
    if (this.isRunning) this.#followMatch(news);
    else if ("patch" in news || news.view) this.waitingView = this.#sentView;
    if (this.#decisions) this.#decisions.open = news.decision ?? this.#decisions.open;
    if (!entry) return;
    if (this.#takesTurns && this.isRunning && isMove(entry)) this.moves.push(entry);
    if (entry.kind === "undone") this.moves.splice(-entry.count);
    // Its own undo uses up a number, as one of its acts would.
    if (entry.alone && entry.seat === this.#decisions?.seat && this.#decisions) this.#decisions.unanswered = news.decision;
    if (entry.kind !== "faulted") this.undoAsker = null;
    this.emit("entry", entry);
  }

  /** @param {any} news */
  #followMatch(news) {
    this.view = this.#sentView;
    this.onTurn = news.on_turn ?? this.onTurn;
    this.#noteOffers(news);
    this.events = news.standing_events ?? this.events;
    if (news.events) this.events = [...this.events, ...news.events].slice(-EVENTS_KEPT);
    if (!this.#takesTurns) this.#decisions = null; // a real-time match has had its first answers
  }

  /** Each news has these for as long as they stand. @param {any} news */
  #noteOffers({ question = null, undo_seat: undoSeat = null }) {
    this.#question = question;
    this.#undoSeat = undoSeat;
  }

  /** @param {Api.Outcome} outcome */
  #end(outcome) {
    this.undoAsker = null;
    this.emit("ended", (this.outcome = outcome));
  }

  /** With null, they go on from where they stand. @param {Api.Clocks | null} clocks */
  #setClocks(clocks) {
    this.#clocks = clocks ?? this.clocks;
    this.#clockedAt = performance.now();
  }

  /** It has changed, and now shows every action that was accepted. */
  announce() {
    for (const resolve of this.#accepted.splice(0)) resolve();
    this.emit("change");
  }
}

/** @param {Api.Entry} entry */
function isMove(entry) {
  return entry.kind === "acted" && !entry.transient;
}

/**
 * The lines of a scene that follow the known ones. A scene has only the latest, and none of a deleted account.
 * @param {Api.Message[]} known @param {Api.Message[]} shown
 */
function newLines(known, shown) {
  const speakers = new Set(shown.map(({ player }) => player.id));
  const old = known.filter(({ player }) => speakers.has(player.id));
  const isShownAt = (/** @type {Api.Message} */ { player, text }, /** @type {number} */ index) =>
    player.id === shown[index].player.id && text === shown[index].text;
  let shared = Math.min(old.length, shown.length);
  while (shared && !old.slice(-shared).every(isShownAt)) shared -= 1;
  return shown.slice(shared);
}
