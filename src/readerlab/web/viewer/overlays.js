// What is drawn over the images: marks, captions and a scale.

const COLOURS = { own: "#ffd75e", locked: "#8a7a4a", found: "#6fd0ff", answer: "#5dffa8", text: "#8b9198" };

function drawSpot(context, view, spot) {
  const place = view.place(spot.panel);
  const slice = view.slices[spot.panel] + 1;
  context.strokeStyle = context.fillStyle = COLOURS[spot.kind];
  const edge = (spot.outline ?? []).filter(([own]) => own === slice);
  for (const [, y, x] of edge) {
    const [left, top] = view.toScreen({ panel: spot.panel, x, y });
    context.fillRect(left - place.scaleX / 2, top - place.scaleY / 2, Math.max(1, place.scaleX), Math.max(1, place.scaleY));
  }
  if (edge.length && spot.x === null) {
    const [left, top] = view.toScreen({ panel: spot.panel, x: edge[0][2], y: edge[0][1] });
    context.fillText(spot.caption, left, top - 6 * devicePixelRatio);
  }
  if (spot.x === null || Math.round(spot.slice) !== slice) return;
  const [x, y] = view.toScreen(spot);
  const radius = Math.max((spot.radius ?? 0) * place.scaleX, (spot.kind === "found" ? 20 : 14) * devicePixelRatio);
  context.beginPath();
  // Shapes differ too, for readers who cannot tell the colours apart or have a grey display.
  if (spot.kind === "found") context.rect(x - radius, y - radius, 2 * radius, 2 * radius);
  else context.arc(x, y, radius, 0, 2 * Math.PI);
  context.setLineDash(spot.kind === "answer" ? [6, 4] : []);
  context.stroke();
  context.setLineDash([]);
  context.fillText(spot.caption ?? "", x + radius + 4, y - radius * 0.7);
}

function drawCrosshair(context, [x, y]) {
  context.strokeStyle = COLOURS.own;
  context.beginPath();
  for (const [across, down] of [[1, 0], [-1, 0], [0, 1], [0, -1]].map((way) => way.map((n) => n * devicePixelRatio))) {
    context.moveTo(x + 5 * across, y + 5 * down);
    context.lineTo(x + 16 * across, y + 16 * down);
  }
  context.stroke();
}

function captions(view, index, setup) {
  const { type, label } = view.panels[index];
  // A pair's sides get the same captions, as their own could tell which is which.
  const leader = view.leaderOf(index);
  const { slices } = view.panels[leader];
  const { low, high, name } = view.window(index);
  const isWhole = type !== "float32"; // DICOM counts whole values from end to end
  const written = (value) => (isWhole ? Math.round(value) : Number(value.toPrecision(3)));
  const numbers = `W ${written(high - low + isWhole)}  L ${written((low + high + isWhole) / 2)}`;
  const place = view.place(leader);
  return [
    view.panels.length > 1 && !view.panels.some((panel) => panel.side) && index === view.active && "▸",
    label,
    slices > 1 && setup.tools.includes("counter") && `${view.slices[leader] + 1} / ${slices}`,
    name !== "Start" && name,
    setup.shows_window && type !== "rgb" && numbers,
    `${Math.round(100 * place.scaleX)}%`,
  ].filter(Boolean).join("    ");
}

function drawScale(context, view, index, x, margin) {
  const [{ pixel_mm: size, at_detector: atDetector }, cell] = [view.panels[index], view.cells[index]];
  const perMillimetre = view.place(index).scaleX / size;
  const length = 10 ** Math.floor(Math.log10(cell.width / 4 / perMillimetre));
  const bar = length * perMillimetre;
  context.fillRect(context.textAlign === "right" ? x - bar : x, cell.y + 3 * margin, bar, 2);
  context.fillText(`${length} mm${atDetector ? " at the detector" : ""}`, x, cell.y + 2.4 * margin);
}

export function drawOverlays(context, view, spots, crosshair, setup) {
  const margin = 10 * devicePixelRatio;
  view.cells.forEach((cell, index) => {
    if (!cell.width) return;
    context.save();
    context.beginPath();
    context.rect(cell.x, cell.y, cell.width, cell.height);
    context.clip();
    context.font = `${13 * devicePixelRatio}px system-ui, sans-serif`;
    context.lineWidth = 2 * devicePixelRatio;
    Object.assign(context, { shadowColor: "#000", shadowBlur: 3 }); // for bright tissue
    for (const spot of spots) if (spot.panel === index) drawSpot(context, view, spot);
    if (crosshair?.panel === index) drawCrosshair(context, view.toScreen(crosshair));
    context.fillStyle = COLOURS.text;
    context.textAlign = cell.flush ? "left" : "right"; // away from a chest wall
    const x = cell.flush ? cell.x + margin : cell.x + cell.width - margin;
    context.fillText(captions(view, index, setup), x, cell.y + cell.height - margin);
    if (setup.tools.includes("scale") && view.panels[index].pixel_mm) drawScale(context, view, index, x, margin);
    context.restore();
  });
}
