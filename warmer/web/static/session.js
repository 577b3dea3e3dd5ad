// The browser's side of one search: its marks, and the queue of requests that stores them in order.

const RETRY_MS = 1000;

export class Session extends EventTarget {
  #verdicts = new Map(); // by item number
  #queue = Promise.resolve();
  #unsaved = 0;
  #edits = 0;
  #channel;

  /**
   * Fires "edit" when the user marks or undoes, "change" when verdicts need repainting, "saved" when all are
   * stored, "elsewhere" when another tab has acted, and "trouble" with a message or null.
   */
  constructor(collection, search) {
    super();
    this.url = `${collection}/searches/${search}`;
    this.#channel = new BroadcastChannel(this.url);
    this.#channel.onmessage = () => this.#fire("elsewhere");
    // Marks that a closed tab or a dead server left unsaved.
    for (const key of Object.keys(localStorage).sort()) if (key.startsWith(`${this.url} `)) this.#save(key);
  }

  close() {
    this.#channel.close();
    this.#channel = null;
  }

  verdict(item) {
    return this.#verdicts.get(item.number) ?? null;
  }

  /** Show the verdict at once, and store it in the background. Null clears it. */
  mark(items, verdict) {
    if (!items.length) return;
    for (const item of items) this.#verdicts.set(item.number, verdict);
    this.#edits += 1;
    this.#fire("edit");
    this.#fire("change");
    const key = `${this.url} ${Date.now()} ${String(this.#edits).padStart(9, "0")}`;
    localStorage.setItem(key, JSON.stringify({ [verdict ?? "clear"]: items.map(({ number }) => ({ number })) }));
    this.#save(key);
  }

  /** Give the items this verdict, or clear it if they all have it. */
  toggle(items, verdict) {
    this.mark(items, items.every((item) => this.verdict(item) === verdict) ? null : verdict);
  }

  #save(key) {
    this.#unsaved += 1;
    this.#inTurn(async () => {
      for (let body; (body = localStorage.getItem(key)); ) {
        try {
          await this.#fetch("/marks", JSON.parse(body));
          localStorage.removeItem(key);
          this.#fire("trouble", null);
        } catch (error) {
          if (error.status === 404) {
            localStorage.removeItem(key); // the search or the picture is gone, so trying again cannot help
            this.#fire("trouble", error.message);
          } else {
            this.#fire("trouble", `${error.message} Your marks are kept in this browser until they can be stored.`);
            await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
          }
        }
      }
      if (--this.#unsaved === 0) this.#announce();
    });
  }

  #announce() {
    this.#fire("saved");
    this.#channel?.postMessage("changed");
  }

  /** Read from the server, once the marks made so far have reached it. */
  async get(path) {
    const edits = this.#edits;
    await this.#queue;
    return this.#learn(await this.#fetch(path), edits);
  }

  /** Change something on the server, in its turn among the marks. */
  async post(path, body = {}) {
    const edits = this.#edits;
    const answer = await this.#inTurn(() => this.#fetch(path, body));
    if (path === "/undo") this.#fire("edit");
    this.#channel?.postMessage("changed");
    return this.#learn(answer, edits);
  }

  /** Take over the verdicts in an answer, except where a click has overtaken it. */
  #learn(answer, edits) {
    for (const item of answer.items ?? []) {
      if (edits === this.#edits || !this.#verdicts.has(item.number)) this.#verdicts.set(item.number, item.verdict);
    }
    this.#fire("change");
    return answer;
  }

  #inTurn(action) {
    const result = this.#queue.then(action);
    this.#queue = result.catch(() => {});
    return result;
  }

  async #fetch(path, body) {
    const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    const response = await fetch(this.url + path, options).catch(() => {
      throw new Error("Warmer is not answering. Is it still running?");
    });
    if (response.ok) return response.status === 204 ? {} : response.json();
    const isJson = response.headers.get("Content-Type") === "application/json";
    const message = isJson ? (await response.json()).detail : await response.text();
    throw Object.assign(new Error(message), { status: response.status });
  }

  #fire(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }
}
