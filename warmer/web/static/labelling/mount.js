// A labelling job as a Streamlit component. Streamlit calls this whenever its data changes.

import { Desk } from "./desk.js";

let desk;

export default function mount({ parentElement, data }) {
  if (parentElement.contains(desk?.node ?? null) && desk.data.url === data.url) {
    desk.data = data;
  } else {
    desk?.close();
    desk = new Desk(parentElement, data);
  }
}
