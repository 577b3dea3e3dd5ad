// One result at full size: its verdict, why it was shown, and searches that start from it.

import { clock, el, fill, icon, iconButton, thumbnail } from "./dom.js";
import { VERDICTS } from "./tiles.js";

const SMALLEST_REGION = 0.02;

export function openZoom(app, tiles) {
  const [stage, side] = [el("div.stage"), el("div.side")];
  let shown, buttons;

  const paint = () => {
    if (tiles.current !== shown) show((shown = tiles.current));
    for (const [name, button] of buttons) button.ariaPressed = tiles.verdict(shown) === name;
  };
  const step = (by) => {
    tiles.moveTo(tiles.cursor + by);
    paint();
  };

  function show(stack) {
    if (!stack) return dialog.close();
    const [item] = stack;
    let box = null;
    const like = el("button", { onclick: () => app.searchLike(item, { box }) }, "More like this", el("kbd", {}, "M"));
    const onRegion = (region) => {
      box = region;
      fill(like, box ? "More like this region" : ["More like this", el("kbd", {}, "M")]).classList.toggle("primary", !!box);
    };
    const isPicture = item.url && item.start === null;
    buttons = Object.entries(VERDICTS).map(([name, { label, key }]) => {
      const onclick = () => app.session.toggle(stack, name);
      return [name, el(`button.verdict.${name}`, { onclick }, icon(name), label, el("kbd", {}, key))];
    });
    const why = el("section.why");
    fill(
      stage,
      isPicture ? picture(item, onRegion) : item.url ? video(item) : thumbnail(item),
      tiles.stacks.length > 1 &&
        el("div.steps", {}, iconButton("previous", "Previous", () => step(-1)), iconButton("next", "Next", () => step(1))),
    );
    fill(
      side,
      el("p.name", {}, item.id),
      el("p.faint", {}, [item.taken, item.start !== null && `${clock(item.start)} to ${clock(item.stop)}`].filter(Boolean).join(" · ")),
      el("section", {}, buttons.map(([, button]) => button)),
      el(
        "section",
        {},
        like,
        el("button", { onclick: () => app.searchLike(item, { box, add: true }) }, "Add to this query"),
        stack.length > 1 && el("button", { onclick: () => app.openStack(stack) }, `Open the stack of ${stack.length}`),
        item.start !== null && el("button", { onclick: () => app.openShots(item) }, "Mark an interval of this video"),
        isPicture && el("p.faint", {}, "Drag over the picture to search by a part of it."),
      ),
      why,
    );
    app.attempt(async () => {
      const pulls = (await app.session.get(`/why/${item.number}`)).items.filter((each) => each.number !== item.number);
      const reason = pulls.length ? "These marks pulled it up the most:" : "None of your relevant marks pulled it up.";
      fill(why, el("h3", {}, "Why this result"), el("p.faint", {}, reason), el("div.strip", {}, pulls.slice(0, 6).map((each) => thumbnail(each))));
    });
  }

  const dialog = app.dialogs.open("zoom", null, [stage, side], {
    paint,
    key(event) {
      if (event.key === " ") dialog.close();
      else if (!tiles.key(event)) return false;
      else paint();
      return true;
    },
  });
  paint();
}

function video(item) {
  const player = el("video", { src: `${item.url}/video#t=${item.start}`, poster: `${item.url}/thumbnail`, controls: true, autoplay: true });
  // A browser that lacks the codec either fails, or plays only the sound.
  const convert = () => player.src.endsWith("/clip") || (player.src = `${item.url}/clip`);
  player.addEventListener("error", convert);
  player.addEventListener("loadedmetadata", () => player.videoWidth || convert());
  return player;
}

/** The picture, over which a region can be dragged. The thumbnail stands in until it has loaded. */
function picture(item, onRegion) {
  const [image, outline] = [thumbnail(item), el("div.region", { hidden: true })];
  const frame = el("div.frame", {}, image, outline);
  image.addEventListener("load", () => frame.style.setProperty("--aspect", image.naturalWidth / image.naturalHeight));
  el("img", { src: `${item.url}/picture`, onload: (event) => (image.src = event.target.src) });

  const point = (event) => {
    const { left, top, width, height } = frame.getBoundingClientRect();
    return [(event.clientX - left) / width, (event.clientY - top) / height].map((v) => Math.max(0, Math.min(1, v)));
  };
  frame.onpointerdown = (down) => {
    const [x0, y0] = point(down);
    frame.setPointerCapture(down.pointerId);
    frame.onpointermove = (event) => {
      const [x1, y1] = point(event);
      const box = [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
      outline.hidden = Math.min(box[2] - box[0], box[3] - box[1]) < SMALLEST_REGION;
      outline.style.inset = [box[1], 1 - box[2], 1 - box[3], box[0]].map((v) => `${100 * v}%`).join(" ");
      onRegion(outline.hidden ? null : box);
    };
    frame.onpointermove(down);
  };
  frame.onpointerup = () => (frame.onpointermove = null);
  return frame;
}
