// A grid of tiles that are marked by mouse or keyboard. A tile holds one item, or a stack of near-duplicates.

import { clock, el, fill, icon, thumbnail } from "./dom.js";

export const VERDICTS = {
  relevant: { label: "Relevant", key: "Y" },
  irrelevant: { label: "Irrelevant", key: "N" },
  unsure: { label: "Unsure", key: "U" },
};
const VERDICT_KEYS = { y: "relevant", 1: "relevant", n: "irrelevant", 2: "irrelevant", u: "unsure", 3: "unsure" };
const CLEAR_KEYS = ["0", "Backspace", "Delete"];

export class Tiles {
  stacks = [];
  cursor = 0;
  #anchor = 0; // where a shift-click's range starts
  #nodes = [];

  /** `app` gives the session, and opens zoomed views and stacks. */
  constructor(app) {
    this.app = app;
    this.node = el("div.tiles", { role: "listbox", "aria-label": "Results", "aria-multiselectable": "true" });
  }

  show(stacks, cursor = 0) {
    this.stacks = stacks;
    this.#nodes = stacks.map((stack, place) => this.#tile(stack, place));
    fill(this.node, this.#nodes);
    this.cursor = this.#anchor = Math.max(0, Math.min(cursor, stacks.length - 1));
    this.paint();
  }

  get current() {
    return this.stacks[this.cursor];
  }

  verdict(stack) {
    const verdicts = new Set(stack.map((item) => this.app.session.verdict(item)));
    return verdicts.size > 1 ? "mixed" : [...verdicts][0];
  }

  paint() {
    this.#nodes.forEach((node, place) => {
      const verdict = this.verdict(this.stacks[place]);
      node.dataset.verdict = verdict ?? "";
      node.ariaSelected = verdict === "relevant";
      node.tabIndex = place === this.cursor ? 0 : -1;
      node.classList.toggle("cursor", place === this.cursor);
    });
  }

  focus() {
    this.#nodes[this.cursor]?.focus({ preventScroll: true });
  }

  moveTo(place) {
    this.cursor = this.#anchor = Math.max(0, Math.min(place, this.stacks.length - 1));
    this.paint();
    this.focus();
    this.#nodes[this.cursor]?.scrollIntoView({ block: "nearest" });
  }

  /** Returns whether the key meant something here. */
  key(event) {
    if (!this.current) return false;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const columns = getComputedStyle(this.node).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[key];
    if (step) this.moveTo(this.stacks[this.cursor + step] ? this.cursor + step : this.cursor);
    else if (key === "Home" || key === "End") this.moveTo(key === "Home" ? 0 : Infinity);
    else if (key === "n" && event.shiftKey) this.rejectUnmarked();
    else if (key in VERDICT_KEYS) {
      this.app.session.mark(this.current, VERDICT_KEYS[key]);
      this.moveTo(this.cursor + 1);
    } else if (CLEAR_KEYS.includes(key)) this.app.session.mark(this.current, null);
    else if (key === " ") this.app.zoom(this);
    else if (key === "m") this.app.searchLike(this.current[0]);
    else if (key === "o" && this.current.length > 1) this.app.openStack(this.current);
    else return false;
    return true;
  }

  rejectUnmarked() {
    const session = this.app.session;
    session.mark(this.stacks.flat().filter((item) => !session.verdict(item)), "irrelevant");
  }

  #click(event, place, verdict) {
    event.preventDefault();
    event.stopPropagation();
    if (event.shiftKey) {
      const range = this.stacks.slice(Math.min(place, this.#anchor), Math.max(place, this.#anchor) + 1);
      // A plain shift-click carries on whatever the range's first tile was given.
      const first = this.verdict(this.stacks[this.#anchor]);
      this.app.session.mark(range.flat(), verdict ?? (first in VERDICTS ? first : "relevant"));
    } else {
      this.app.session.toggle(this.stacks[place], verdict ?? "relevant");
    }
    this.cursor = this.#anchor = place;
    this.paint();
    this.focus();
  }

  #tile(stack, place) {
    const [item] = stack;
    const opening = (action) => (event) => {
      event.stopPropagation();
      this.moveTo(place);
      action();
    };
    const zoom = opening(() => this.app.zoom(this));
    const tool = (name, title, onclick) =>
      el(`button.tool.${name}`, { title, "aria-label": title, tabindex: -1, onclick }, icon(name));
    return el(
      "div.tile",
      {
        role: "option",
        title: item.id,
        "data-id": item.id,
        onclick: (event) => this.#click(event, place),
        oncontextmenu: (event) => this.#click(event, place, "irrelevant"),
      },
      thumbnail(item, place < 100 ? "eager" : "lazy"),
      el("span.seal", {}, Object.keys(VERDICTS).map((name) => el(`span.${name}`, {}, icon(name)))),
      el(
        "span.tags",
        {},
        item.start !== null &&
          el("button.tag", { title: "Play from here", tabindex: -1, onclick: zoom }, icon("play"), clock(item.start)),
        stack.length > 1 &&
          el(
            "button.tag.stack",
            { title: "Open this stack (O)", tabindex: -1, onclick: opening(() => this.app.openStack(stack)) },
            icon("stack"),
            String(stack.length),
          ),
      ),
      el(
        "span.tools",
        {},
        Object.entries(VERDICTS).map(([name, { label, key }]) =>
          tool(name, `${label} (${key})`, (event) => this.#click(event, place, name)),
        ),
        tool("similar", "More like this (M)", opening(() => this.app.searchLike(item))),
        tool("zoom", "Zoom (Space)", zoom),
      ),
    );
  }
}
