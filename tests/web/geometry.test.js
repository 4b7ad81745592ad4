// Where each image pixel goes on the screen, and where a click goes in the image.

import assert from "node:assert/strict";
import { test } from "node:test";
import { panel, shown, viewOf } from "./panels.js";

const sum = (values) => values.reduce((total, value) => total + value);

test("a fitted image fills one side, is centred, and keeps the shape of its pixels", () => {
  assert.deepEqual(viewOf([panel()]).area(0), { x: 0, y: 150, width: 1000, height: 500 });
  assert.deepEqual(viewOf([panel({ aspect: 4 })]).area(0), { x: 300, y: 0, width: 400, height: 800 });
});

test("at actual size each value lands on one whole screen pixel, also where the middle is half of one", () => {
  const values = Int16Array.of(0, 255, 7, 90, 1, 200);
  for (const width of [10, 11]) {
    const view = viewOf([panel({ rows: 2, columns: 3 })], { width, height: width, isActual: true });
    assert.deepEqual(shown(view, values, { isSmooth: true }), [...values]);
  }
});

test("a click on the centre of a pixel gives its index, and leads back to the same place at any zoom", () => {
  const actual = viewOf([panel()], { isActual: true });
  assert.deepEqual(actual.toImage(400.5, 350.5), { panel: 0, isOnImage: true, x: 0, y: 0, slice: 1 });
  for (const factor of [0.3, 1, 2 ** 0.5]) {
    const view = viewOf([panel({ aspect: 1.25 })]);
    view.magnify(factor);
    view.move(-37, 11);
    const { x, y } = view.toImage(...view.toScreen({ panel: 0, x: 123.25, y: 41.5 }));
    assert.deepEqual([x, y], [123.25, 41.5]);
  }
});

test("the edge of an image, the gap between panels and an image out of sight are known", () => {
  const view = viewOf([panel(), panel({ side: 1 })], { width: 1006, isActual: true });
  const isOnImage = [149.9, 150, 349.9, 350].map((x) => view.toImage(x, 400).isOnImage);
  assert.deepEqual(isOnImage, [false, true, true, false]);
  assert.equal(view.toImage(503, 400), null);
  view.move(400, 0);
  assert.equal(view.area(0), null);
});

test("a drag moves the image as far as the hand, and a reset undoes everything", () => {
  const view = viewOf([panel()]);
  const start = view.place(0);
  view.magnify(4);
  const before = view.place(0);
  view.move(12, -20);
  assert.deepEqual(view.place(0), { ...before, x: before.x + 12, y: before.y - 20 });
  view.toggleActual();
  assert.equal(view.place(0).scaleX, 1);
  view.reset();
  assert.deepEqual(view.place(0), start);
});

test("a pair has one scale in millimetres, or else one width", () => {
  const pair = (mm) => [panel({ pixel_mm: 0.5 }), panel({ side: 1, columns: 50, rows: 25, pixel_mm: mm })];
  const measured = viewOf(pair(1));
  assert.equal(measured.place(1).scaleX, 2 * measured.place(0).scaleX);
  const unmeasured = viewOf(pair(null));
  assert.equal(unmeasured.area(1).width, unmeasured.area(0).width);
});

test("a right and a left breast meet at the chest wall, and one view can fill the screen", () => {
  const view = viewOf(["R CC", "L CC"].map((label, link) => panel({ label, link, rows: 400, columns: 100 })));
  assert.equal(view.area(1).x - (view.area(0).x + view.area(0).width), 6);
  Object.assign(view, { active: 1, isSolo: true });
  view.layOut({ width: 1000, height: 800 });
  assert.deepEqual([view.area(0), view.area(1)], [null, { x: 400, y: 0, width: 200, height: 800 }]);
});

test("the finer stack leads, and the other shows its nearest slice", () => {
  const stack = (positions, side) => panel({ slices: positions.length, positions, side });
  const view = viewOf([stack([0, 3], 0), stack([0, 1, 2, 3], 1)]);
  const steps = [1, 1, 10].map((count) => {
    view.scroll(count);
    return view.slices.join();
  });
  assert.deepEqual(steps, ["0,1", "1,2", "1,3"]);
  view.scroll(1, true);
  assert.deepEqual(view.slices, [0, 0]);
});

test("an enlarged image repeats its pixels, or is interpolated between their centres", () => {
  const view = viewOf([panel({ rows: 1, columns: 2, aspect: 0.5 })], { width: 4, height: 1 });
  assert.deepEqual(shown(view, Int16Array.of(0, 200)), [0, 0, 200, 200]);
  assert.deepEqual(shown(view, Int16Array.of(0, 200), { isSmooth: true }), [0, 50, 150, 200]);
});

test("a shrunken image keeps a speck wherever it is", () => {
  const view = viewOf([panel({ rows: 6, columns: 6 })], { width: 2, height: 2 });
  for (let place = 0; place < 36; place++) {
    assert.equal(sum(shown(view, new Int16Array(36).with(place, 252))), 252 / 9);
  }
});
