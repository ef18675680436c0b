import { getOrCreate } from '@linepulse/base';
import { type Band, delayBand, NO_DELAY } from '../../format/scales.ts';
import { LEAST_OPACITY, opacityOf, type Placed } from './marker.ts';

const TIP_PIXELS = 5;
const TAIL_PIXELS = 3;
const HALF_FADED = (1 + LEAST_OPACITY) / 2;

function addArrowhead(path: Path2D, { x, y, marker: { bearing } }: Placed): void {
  if (bearing === null) {
    path.rect(x - TAIL_PIXELS, y - TAIL_PIXELS, 2 * TAIL_PIXELS, 2 * TAIL_PIXELS);
    return;
  }
  const east = Math.sin((bearing * Math.PI) / 180);
  const south = -Math.cos((bearing * Math.PI) / 180);
  path.moveTo(x + east * TIP_PIXELS, y + south * TIP_PIXELS);
  path.lineTo(x - (east + south) * TAIL_PIXELS, y - (south - east) * TAIL_PIXELS);
  path.lineTo(x - (east - south) * TAIL_PIXELS, y - (south + east) * TAIL_PIXELS);
}

/** Thousands of vehicles as plain arrowheads, in one path for each colour: a sprite for each would take too long. */
export function drawCrowd(context: CanvasRenderingContext2D, crowd: readonly Placed[], time: number): void {
  const [faded, fresh] = [new Map<Band, Path2D>(), new Map<Band, Path2D>()];
  const newPath = () => new Path2D();
  for (const placed of crowd) {
    const paths = opacityOf(placed.marker, time) < HALF_FADED ? faded : fresh;
    addArrowhead(getOrCreate(paths, delayBand(placed.marker.vehicle.delay), newPath), placed);
  }
  for (const paths of [faded, fresh]) {
    context.globalAlpha = paths === faded ? LEAST_OPACITY : 1;
    for (const [band, path] of paths) {
      // These have no outline, without which white would not show.
      context.fillStyle = band === NO_DELAY ? '#9aa3af' : band.color;
      context.fill(path);
    }
  }
}
