import { range } from '@linepulse/base';
import { type Band, NO_DELAY, VEHICLE_BANDS } from '../../format/scales.ts';

/** In CSS pixels. A `disc` holds a short line name. */
export const RADII = { dot: 5, disc: 10.5 };

const HEADINGS = 48;

function drawMarker(context: CanvasRenderingContext2D, radius: number, band: Band, heading: number | null): void {
  context.beginPath();
  if (heading === null) context.arc(0, 0, radius, 0, 2 * Math.PI);
  else {
    // A drop: the circle, and its two tangents from a tip that points ahead.
    const tip = radius * 1.25 + 2.6;
    const opening = Math.acos(radius / tip);
    context.rotate(heading - Math.PI / 2);
    context.arc(0, 0, radius, opening, -opening);
    context.lineTo(tip, 0);
    context.closePath();
  }
  context.lineJoin = 'round';
  context.lineWidth = 2.6;
  context.strokeStyle = band === NO_DELAY ? band.ink : '#ffffff';
  context.shadowColor = 'rgb(10 20 35 / 0.5)';
  context.shadowBlur = 2 * devicePixelRatio;
  context.stroke();
  context.shadowColor = 'transparent';
  context.fillStyle = band.color;
  context.fill();
}

/** Markers of one size in every colour and heading, drawn once: copying one costs far less than drawing it. */
export class SpriteSheet {
  readonly #image = document.createElement('canvas');
  readonly #ratio = devicePixelRatio;
  readonly #cell: number;

  constructor(radius: number) {
    const cell = Math.ceil(radius * 1.25 + 5.5) * 2;
    this.#cell = Math.ceil(cell * this.#ratio);
    this.#image.width = this.#cell * (HEADINGS + 1);
    this.#image.height = this.#cell * VEHICLE_BANDS.length;
    const context = contextOf(this.#image);
    for (const [row, band] of VEHICLE_BANDS.entries()) {
      for (const column of range(HEADINGS + 1)) {
        context.setTransform(this.#ratio, 0, 0, this.#ratio, (column + 0.5) * this.#cell, (row + 0.5) * this.#cell);
        drawMarker(context, radius, band, column === HEADINGS ? null : (column / HEADINGS) * 2 * Math.PI);
      }
    }
  }

  stamp(context: CanvasRenderingContext2D, x: number, y: number, band: Band, bearing: number | null): void {
    const column = bearing === null ? HEADINGS : Math.round(((bearing + 360) / 360) * HEADINGS) % HEADINGS;
    const cell = this.#cell;
    const side = cell / this.#ratio;
    const row = VEHICLE_BANDS.indexOf(band);
    context.drawImage(this.#image, column * cell, row * cell, cell, cell, x - side / 2, y - side / 2, side, side);
  }
}

export function contextOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const context = canvas.getContext('2d');
  if (!context) throw new Error('This browser cannot draw on a canvas.');
  return context;
}
