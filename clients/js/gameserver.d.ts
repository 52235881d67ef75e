/** Connect to a daemon's `web` listener, such as "http://127.0.0.1:8400", and log in. */
export function connect(url: string | URL, options?: ConnectOptions): Promise<Client>;

/** The value that a patch of the `native` protocol gives. What has not changed is shared. */
export function applyPatch(old: any, patch: any): any;

/** Why a request was rejected. The message is written for the player. */
export class Refusal extends Error {
  constructor(code: Code, reason: string, hint?: Record<string, unknown>);
  readonly code: Code;
  /** The keywords of the game's `IllegalMove`, or why the room is `suspended`. */
  readonly hint: Record<string, unknown>;
  /** Whether the room is suspended. */
  readonly isSuspension: boolean;
}

export type Code =
  | "invalid"
  | "unidentified"
  | "forbidden"
  | "not_found"
  | "conflict"
  | "name_taken"
  | "out_of_turn"
  | "illegal"
  | "failed"
  /** There was no connection. The request had no effect, and will have none. */
  | "offline"
  /** The connection broke before the answer came. The request may have had its effect, once. */
  | "unanswered"
  /** Another connection has taken this one's place. */
  | "superseded";

export interface ConnectOptions {
  /** A guest's name, or with `password` an account's. */
  name?: string;
  password?: string;
  /** Make the account if there is none of that name. */
  create?: boolean;
  /** An account's token, or the `token` of an earlier client. */
  token?: string | null;
  /** The `secret` of an earlier client, with which a guest gets its seats back. With a login, the account gets them. */
  secret?: string | null;
  /** A token from your own login. A function is asked again for each reconnection. */
  jwt?: string | (() => string | Promise<string>);
  /** Keep each room's `drawing` up to date. */
  drawings?: boolean;
  /** Leave this player's other connections alone, and enter no room by logging in. */
  tabs?: boolean;
}

/** `gameserver types` adds a game here. Then only the games that were added compile. */
export interface Games {}

export interface GameTypes {
  view: any;
  options: object;
  actions: Record<string, object>;
}

export type GameName = keyof Games extends never ? string : keyof Games;
export type TypesOf<Name> = Name extends keyof Games ? Games[Name] & {} : GameTypes;

export interface Listenable<Events> {
  /** Gives a function that removes the listener. */
  on<Name extends keyof Events>(name: Name, listener: (value: Events[Name]) => void): () => void;
}

export interface ClientEvents {
  /** The connection broke, and the client is trying again. */
  offline: undefined;
  online: undefined;
  /** The client has stopped for good. After `close()` there is no reason. */
  closed: Refusal | null;
  invited: { player: Player; room: RoomInfo; key: string | null };
  announcement: string;
  /** For the room that the client is in, and after a login for those in which this player has a seat. */
  suspended: Suspension;
}

/** The server cannot run this room for now. Its seats are kept, and its clocks stand still. */
export interface Suspension {
  room: number;
  game: string;
  match: string | null;
  reason: string;
  /** For the player. */
  text: string;
}

export interface Client extends Listenable<ClientEvents> {
  readonly player: Player;
  readonly secret: string;
  readonly token: string | null;
  readonly isOnline: boolean;
  readonly announcement: string | null;
  /** The room that the client is in. After `connect`, the one that has kept its seat. */
  readonly room: Room<TypesOf<GameName>> | null;

  quickMatch<Name extends GameName>(game: Name, terms?: Terms<Name>): Promise<Room<TypesOf<Name>>>;
  createRoom<Name extends GameName>(
    game: Name,
    terms?: Terms<Name> & RoomTerms,
  ): Promise<Room<TypesOf<Name>>>;
  /** An unlisted room needs its key. */
  join<Name extends GameName>(room: number, key?: string | null, choice?: SeatChoice): Promise<Room<TypesOf<Name>>>;
  /** Case, spaces and dashes make no difference. */
  joinByCode<Name extends GameName>(code: string, choice?: SeatChoice): Promise<Room<TypesOf<Name>>>;
  watch<Name extends GameName>(room: number, key?: string | null): Promise<Room<TypesOf<Name>>>;
  /** After a quick match, offer its players another. They get `invited`. */
  rematch<Name extends GameName>(match: string): Promise<Room<TypesOf<Name>>>;
  /** Say no to the rematch that this room is for. As for `join`, the client must be in no room. */
  decline(room: number, key?: string | null): Promise<void>;
  /** The rooms in which this player holds a seat, or is the screen. */
  myRooms(): Promise<HeldRoom[]>;
  inbox(): Promise<Inbox>;
  /** Take this match's result out of the inbox. */
  seen(match: string): Promise<void>;
  listRooms(game?: string): Promise<RoomInfo[]>;
  listGames(): Promise<GameInfo[]>;
  /** Any other request of the protocol. Gives its answer. */
  request(type: string, fields?: object): Promise<any>;
  close(): void;
}

export interface SeatChoice {
  /** Ask for this seat, in every match of the room. */
  seat?: number | null;
}

export interface Terms<Name> extends SeatChoice {
  options?: TypesOf<Name>["options"];
  timeControl?: Partial<TimeControl>;
}

export interface RoomTerms {
  name?: string;
  listed?: boolean;
  /** Give the room a short code. */
  code?: boolean;
  /** With false, be the room's shared screen: its host, which holds no seat and sees what a watcher sees. */
  play?: boolean;
}

export type Mark =
  | "question"
  | "turn"
  | "undo"
  | "ready"
  | "rematch"
  | "rematch_declined"
  | "undo_agreed"
  | "undo_declined"
  | "chat";

export interface HeldRoom extends RoomInfo {
  your_turn: boolean;
  key: string | null;
  suspended: string | null;
  /** What waits for this player there. The most pressing is first. */
  marks: Mark[];
}

export interface Inbox {
  /** The rooms that are offered to this player. `join` accepts, and `decline` says no. */
  rematches: HeldRoom[];
  /** Of matches that ended while this player was away. The latest is first. */
  results: Result[];
}

export interface Result {
  match: string;
  game: string;
  /** By seat. */
  players: Player[];
  /** This player's. */
  seat: number;
  status: string;
  outcome: Outcome;
  /** In seconds since 1970. */
  ended_at: number;
}

/** A seat in a rematch, which its player has not taken. */
export interface Offer {
  name: string;
  state: "open" | "declined" | "unreachable";
}

export interface RoomEvents {
  /** Any property has changed. A new listener is also called once at the start. */
  change: undefined;
  started: Match;
  /** The rules have refused to start the match, for this reason. */
  startRefused: string;
  entry: Entry;
  /** The rules have told of something. It is not repeated for those that a scene brings. */
  event: GameEvent;
  ended: Outcome;
  /** Also for each message that was missed while there was no connection. */
  chat: Message;
  /** An undo that this player asked for was declined. */
  undoDeclined: undefined;
  closed: ClosedBecause;
}

export type ClosedBecause = "closed" | "left" | "kicked" | "lost" | "disconnected" | "suspended";

type Arguments<Args> = {} extends Args ? [args?: Args] : [args: Args];

export interface Room<Game extends GameTypes = GameTypes> extends Listenable<RoomEvents> {
  readonly id: number;
  /** What others need to enter an unlisted room. */
  readonly key: string | null;
  /** What people type to join, if the room was opened with one. */
  readonly code: string | null;
  readonly info: RoomInfo;
  readonly members: Member[];
  /** This player among the members, or null for a watcher or the screen. */
  readonly me: Member | null;
  readonly isScreen: boolean;
  /** Whether this client is the screen, or else the first member of a room that has none. */
  readonly isHost: boolean;
  /** In a rematch, those who have not come. */
  readonly offers: Offer[];
  /** What had happened when this player last came back: `undo_agreed`, `undo_declined` or `chat`. */
  readonly missed: Mark[];
  /** The running match, or else the last one. `seat`, `view` and `outcome` belong to it. */
  readonly match: Match | null;
  readonly seat: number | null;
  /** It is replaced and never changed, so an earlier one can be kept and compared. */
  readonly view: Game["view"] | null;
  /** Between matches, if the game has actions for that time. It knows the members by their `slot`. */
  readonly waitingView: Game["view"] | null;
  readonly drawing: any;
  /** What the rules are asking this player. */
  readonly question: Question | null;
  /** The match's last 200 events that stand. On entering, on coming back and after an undo, the last 50. */
  readonly events: GameEvent[];
  /** Whether `undo` takes this player's last step back with nobody's consent. */
  readonly canUndoAlone: boolean;
  readonly outcome: Outcome | null;
  readonly isRunning: boolean;
  readonly onTurn: number[];
  readonly isMyTurn: boolean;
  /** As they stand at this moment. */
  readonly clocks: Clocks | null;
  /** The match's `acted` entries that stand, from 1,000 before the client entered or came back. */
  readonly moves: Entry[];
  /** The last 200 messages. */
  readonly chat: Message[];
  /** Seconds until the match starts, while it counts down. */
  readonly countdown: number | null;
  /** Why the rules last refused to start a match, until one starts. */
  readonly startRefusal: string | null;
  /** Who is asking for an undo. */
  readonly undoAsker: Player | null;
  readonly closedBecause: ClosedBecause | null;
  /** If it is suspended, what `act`, `turns` and `until` reject with. The seat is kept, for a later `join`. */
  readonly suspension: Refusal | null;

  /** Resolves once the action is stored and the room shows it. It is never played twice, or for a later turn. */
  act<Name extends keyof Game["actions"] & string>(
    name: Name,
    ...args: Arguments<Game["actions"][Name]>
  ): Promise<void>;
  /**
   * Gives the view each time that it is this player's turn, until the match ends.
   * An `act` in the loop answers that view. It throws if the room is suspended.
   */
  turns(): AsyncGenerator<Game["view"], void>;
  /** Resolves once the condition holds. Rejects if the room closes first. */
  until(condition: () => unknown): Promise<void>;
  /** Answer the `question`. It is an `act`. */
  answer(value: unknown): Promise<void>;
  /** Fetch the whole scene again. After a match, that gives `waitingView`. */
  look(): Promise<void>;
  legal(): Promise<{ name: keyof Game["actions"] & string; args: any }[]>;
  say(text: string): Promise<void>;
  ready(): Promise<void>;
  /** Have this seat in every match of the room. With null, any seat will do. */
  takeSeat(seat: number | null): Promise<void>;
  start(): Promise<void>;
  stop(): Promise<void>;
  /** By the player's `id`. */
  kick(player: string): Promise<void>;
  resign(): Promise<void>;
  /** If it needs no consent, it resolves once the room shows it. */
  undo(): Promise<void>;
  answerUndo(agree: boolean): Promise<void>;
  leave(): Promise<void>;
  /** Leave the room and keep the seat. */
  stepAway(): Promise<void>;
}

export interface Player {
  id: string;
  name: string;
  protocol: string;
  guest: boolean;
}

export interface Member extends Player {
  seat: number | null;
  /** The number by which `waitingView` knows it. */
  slot: number;
  ready: boolean;
  present: boolean;
  /** The one that it has asked for. */
  chosen_seat: number | null;
}

export interface Match {
  id: string;
  /** By seat. */
  players: Player[];
  options: Record<string, unknown>;
  refereed: boolean;
  /** False if an undo is sure to be refused. */
  can_undo: boolean;
  /** Of its rules. The game's may be newer. */
  version: number;
}

/** In seconds. */
export interface TimeControl {
  bank: number | null;
  increment: number;
  per_move: number | null;
}

export interface RoomInfo {
  id: number;
  name: string;
  game: string;
  policy: "hosted" | "automatic" | "ready-up" | "open" | "screen";
  listed: boolean;
  capacity: number;
  time_control: TimeControl;
  options: Record<string, unknown>;
  reserved_for: string[];
  /** Without a `screen`, the first is the host. */
  members: Member[];
  match: Match | null;
  /** A host that holds no seat. */
  screen: Member | null;
  offers: Offer[];
}

export interface GameInfo {
  name: string;
  description: string;
  seats: string[];
  min_players: number;
  max_players: number;
  pace: "turns" | "together" | "realtime";
  has_secrets: boolean;
  /** The JSON Schema of each action's arguments. */
  actions: Record<string, object>;
  waiting_actions: string[];
  off_turn_actions: string[];
  /** Those that may use up no decision. */
  transient_actions: string[];
  /** The JSON Schema of what players may choose. */
  options: object;
  time_control: TimeControl | null;
}

/** In seconds. */
export interface Clocks {
  /** Each seat's time for its present turn, or else for its next one. */
  left: number[];
  /** Empty if the match has no banks. */
  banks: number[];
  timers: Record<string, number>;
}

export interface Entry {
  kind: "acted" | "faulted" | "arrived" | "departed" | "ticked" | "time_up" | "timed_out" | "timer" | "undone";
  /** Milliseconds since the match began. */
  at: number;
  seat?: number;
  actions?: { name: string; args: any }[];
  [field: string]: unknown;
}

export interface Question {
  text: string;
  /** Null if the answer is any value that fits `schema`. */
  choices: any[] | null;
  schema?: object;
}

export interface GameEvent {
  name: string;
  data: any;
  /** In it, `{player N}` stands for the name of the player in seat N. */
  text: string;
  /** Milliseconds since the match began. */
  at: number;
}

export interface Outcome {
  reason: string;
  /** By seat. Both are empty if the match was aborted. The best rank is 0. */
  results: ("win" | "draw" | "loss")[];
  ranks: number[];
  /** Set if exactly one seat won. */
  winner: number | null;
  scores: number[] | null;
  note: string;
}

export interface Message {
  player: Player;
  text: string;
}
