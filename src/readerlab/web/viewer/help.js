// The keys and mouse actions that this study allows.

import { ask } from "../shared/dialog.js";
import { element, paragraph } from "../shared/dom.js";

/** @param {Wire.ImageSetup} setup */
export function showHelp(setup) {
  const [plays, windows, zooms] = ["cine", "window", "zoom"].map((tool) => setup.tools.includes(tool));
  const rows = [
    ["1 2 3 …, Y N, X", "Answer, as shown on each button"],
    ["Tab, Shift+Tab", "Next and previous question"],
    ["Enter", "Save and go on"],
    ["↓ ↑, Page Down, Page Up, wheel", "Slices"],
    plays && ["Space", "Play or stop the slices"],
    windows && ["W S, A D, drag", "Window level and width"],
    windows && ["T", "Next window preset"],
    zooms && ["+ −, Ctrl+wheel", "Zoom"],
    zooms && ["Shift+arrows, right drag", "Pan"],
    zooms && ["F", "Fit, or one image pixel on each screen pixel"],
    ["R", "Reset window and zoom"],
    ["V, E", "Of several views: go to the next; enlarge this one"],
    setup.marks && ["I J K L, then M; or click", "Aim (finely with Shift) and place a mark"],
    setup.marks && ["Delete", "Remove the mark that is chosen in the list"],
    ["Ctrl+Z, Ctrl+Shift+Z", "Undo a change to your answer, and make it again"],
    ["H", "Hide or show marks and captions"],
    setup.comment && ["C, Esc", "Write a comment, and leave it"],
  ];
  const cells = rows.map((row) => row && [element("td", {}, element("kbd", {}, row[0])), element("td", {}, row[1])]);
  const lines = cells.map((each) => each && element("tr", {}, each));
  return ask("Paused", [paragraph(setup.instructions.trim()), element("table", {}, lines)]);
}
