// A client of the `native` protocol, which reconnects by itself.

const RETRY_MS = 1500;

export class Refusal extends Error {}

export class Socket {
  #socket = null;
  #pending = []; // answers come in the order of their requests (NP-1)
  #isClosed = false;
  #listener;

  /** `listener` has `opened()`, for each new connection, `heard(news)` and `lost()`. */
  constructor(listener) {
    this.#listener = listener;
    this.#connect();
  }

  /** Resolves with the answer, or rejects: with a `Refusal` if the server said no. */
  ask(type, fields = {}) {
    return new Promise((resolve, reject) => {
      if (this.#socket.readyState !== WebSocket.OPEN) throw new Error("The server does not answer.");
      this.#pending.push({ resolve, reject });
      this.#socket.send(JSON.stringify({ type, ...fields }));
    });
  }

  close() {
    this.#isClosed = true;
    this.#socket.close();
  }

  #connect() {
    if (this.#isClosed) return;
    const socket = (this.#socket = new WebSocket(`${document.baseURI.replace("http", "ws")}ws`));
    socket.onopen = () => this.#listener.opened();
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = () => {
      if (this.#isClosed) return;
      for (const { reject } of this.#pending.splice(0)) reject(new Error("The connection was lost."));
      this.#listener.lost();
      setTimeout(() => this.#connect(), RETRY_MS);
    };
  }

  #receive(message) {
    if (!("id" in message)) this.#listener.heard(message);
    else if (message.type === "refused") this.#pending.shift().reject(new Refusal(message.reason));
    else this.#pending.shift().resolve(message);
  }
}
