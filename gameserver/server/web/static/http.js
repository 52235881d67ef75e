// The daemon's HTTP API.

export class Failure extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }

  /** Whether asking again could help. */
  get isPassing() {
    return this.status === 0 || this.status >= 500;
  }
}

/** GET, or with a body POST. Parameters that are null or empty are left out. */
export async function api(path, parameters = {}, body = undefined) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  const method = body === undefined ? "GET" : "POST";
  const response = await fetch(`api/${path}?${new URLSearchParams(given)}`, { method, body }).catch(
    () => Promise.reject(new Failure("The server does not answer.")),
  );
  const value = await response.json().catch(() => null);
  if (response.ok && value) return value;
  throw new Failure(value?.error ?? "The server failed.", response.ok ? 0 : response.status);
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Wrap a job, so that calls while it runs or rests come to one more run. It rests for longer when
 * it is slow, which eases the load on a busy server.
 */
export function coalesce(job, restMs) {
  let isBusy = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isBusy) return;
    isBusy = true;
    try {
      while (isWanted) {
        isWanted = false;
        const began = performance.now();
        await job();
        await sleep(Math.min(1000, Math.max(restMs, performance.now() - began)));
      }
    } finally {
      isBusy = false;
    }
  };
}
