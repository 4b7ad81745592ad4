// Full-depth values to screen pixels. Resampling comes first and is kept, so windowing is cheap.

const STEPS = 255 * 32;

// For each screen pixel along one axis: the first image pixel that it draws on, and their weights.
// A shrunken image is averaged by area, so that no small detail is skipped.
function taps(start, length, origin, scale, size, isSmooth) {
  const count = Math.min(size, scale < 1 ? Math.ceil(1 / scale) + 1 : isSmooth && scale > 1 ? 2 : 1);
  const first = new Int32Array(length);
  const weights = new Float32Array(length * count);
  for (let out = 0; out < length; out++) {
    const centre = (start + out + 0.5 - origin) / scale;
    const half = scale < 1 ? 0.5 / scale : count > 1 ? 0.5 : 1e-6;
    first[out] = Math.max(0, Math.min(size - count, Math.floor(centre - half)));
    let total = 0;
    for (let tap = 0; tap < count; tap++) {
      const pixel = first[out] + tap;
      const overlap = Math.min(pixel + 1, centre + half) - Math.max(pixel, centre - half);
      total += weights[out * count + tap] = count === 1 ? 1 : Math.max(0, overlap);
    }
    for (let tap = 0; tap < count; tap++) weights[out * count + tap] /= total;
  }
  return { first, weights, count };
}

function addRow(row, values, from, step, weight) {
  for (let x = 0; x < row.length; x++, from += step) row[x] += weight * values[from];
}

function mixRow(out, at, row, { first, weights, count }) {
  for (let x = 0, tap = 0; x < first.length; x++) {
    let sum = 0;
    for (let from = first[x] - first[0], end = tap + count; tap < end; ) sum += weights[tap++] * row[from++];
    out[at + x] = sum;
  }
}

// Grey levels at equal steps from the window's low end to its high end.
function greyLevels(curve, isInverted) {
  const points = curve.length ? curve : [0, 1];
  const between = Math.ceil(STEPS / (points.length - 1)); // so that each point of the curve is a step
  return new Uint8Array(between * (points.length - 1) + 1).map((_, index) => {
    const place = index / between;
    const below = Math.min(Math.floor(place), points.length - 2);
    const share = points[below] + (place - below) * (points[below + 1] - points[below]);
    return Math.round(255 * (isInverted ? 1 - share : share));
  });
}

function paint(pixels, plane, table, low, high) {
  const last = table.length - 1;
  const gain = last / Math.max(high - low, 1e-30);
  for (let index = 0; index < plane.length; index++) {
    const step = (plane[index] - low) * gain + 0.5;
    pixels[index] = table[step <= 0 ? 0 : step >= last ? last : step | 0];
  }
}

export class Picture {
  #geometry = "";
  #planes = [];
  #image = null;
  #tables = new Map();

  constructor(panel, values, isSmooth) {
    Object.assign(this, { panel, values, isSmooth, channels: panel.type === "rgb" ? 3 : 1 });
  }

  // `area` is the part of the screen that is wanted; `place` puts the image's corner and pixel size.
  render(slice, area, place, { low, high, curve }) {
    const geometry = JSON.stringify([slice, area, place]);
    if (geometry !== this.#geometry) this.#resample(slice, area, place);
    this.#geometry = geometry;
    const table = this.#table(curve);
    if (this.channels === 1) {
      paint(new Uint32Array(this.#image.data.buffer), this.#planes[0], table, low, high);
    } else {
      const [bytes, levels] = [this.#image.data.fill(255), new Uint32Array(area.width * area.height)];
      this.#planes.forEach((plane, channel) => {
        paint(levels, plane, table, low, high);
        for (let index = 0; index < levels.length; index++) bytes[4 * index + channel] = levels[index] & 255;
      });
    }
    return this.#image;
  }

  #table(curve) {
    if (!this.#tables.has(curve)) {
      const opaque = (grey) => 0xff000000 | (grey * 0x010101);
      this.#tables.set(curve, Uint32Array.from(greyLevels(curve, this.panel.inverted), opaque));
    }
    return this.#tables.get(curve);
  }

  #resample(slice, { x, y, width, height }, place) {
    const { rows, columns } = this.panel;
    if (this.#image?.width !== width || this.#image.height !== height) {
      this.#image = new ImageData(width, height);
      this.#planes = Array.from({ length: this.channels }, () => new Float32Array(width * height));
    }
    const across = taps(x, width, place.x, place.scaleX, columns, this.isSmooth);
    const down = taps(y, height, place.y, place.scaleY, rows, this.isSmooth);
    const row = new Float32Array(across.first[width - 1] + across.count - across.first[0]);
    this.#planes.forEach((plane, channel) => {
      for (let line = 0; line < height; line++) {
        row.fill(0);
        for (let tap = 0; tap < down.count; tap++) {
          const weight = down.weights[line * down.count + tap];
          const from = (slice * rows + down.first[line] + tap) * columns + across.first[0];
          if (weight) addRow(row, this.values, from * this.channels + channel, this.channels, weight);
        }
        mixRow(plane, line * width, row, across);
      }
    });
  }
}
