// The keys and mouse actions that this study allows.

import { ask, element, paragraph } from "../shared/dom.js";

export function showHelp(setup) {
  const has = (tool) => setup.tools.includes(tool);
  const rows = [
    ["1 2 3 …, Y N, X", "Answer, as shown on each button"],
    ["Tab, Shift+Tab", "Next and previous question"],
    ["Enter", "Save and go on"],
    ["↓ ↑, Page Down, Page Up, wheel", "Slices"],
    has("cine") && ["Space", "Play or stop the slices"],
    has("window") && ["W S, A D, drag", "Window level and width"],
    has("window") && ["T", "Next window preset"],
    has("zoom") && ["+ −, Ctrl+wheel", "Zoom"],
    has("zoom") && ["Shift+arrows, right drag", "Pan"],
    has("zoom") && ["F", "Fit, or one image pixel on each screen pixel"],
    ["R", "Reset window and zoom"],
    ["V, E", "Of several views: go to the next; enlarge this one"],
    setup.marks && ["I J K L, then M; or click", "Aim (finely with Shift) and place a mark"],
    setup.marks && ["Delete", "Remove the mark that is chosen in the list"],
    ["Ctrl+Z, Ctrl+Shift+Z", "Undo a change to your answer, and make it again"],
    ["H", "Hide or show marks and captions"],
    setup.comment && ["C, Esc", "Write a comment, and leave it"],
  ];
  const row = ([keys, meaning]) =>
    element("tr", {}, element("td", {}, element("kbd", {}, keys)), element("td", {}, meaning));
  const table = element("table", {}, rows.filter(Boolean).map(row));
  return ask("Paused", [paragraph(setup.instructions.trim()), table]);
}
