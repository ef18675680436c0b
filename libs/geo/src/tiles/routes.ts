import { createHash } from 'node:crypto';
import { at, range } from '@linepulse/base';
import type { Line, PlannedTrip, Timetable } from '@linepulse/timetable';
import type { Feature } from 'geojson';
import { cutLayer, type Part } from './cut.ts';
import type { Layer, Pause } from './tile.ts';

/** Longitudes and latitudes in turn: the trip's shape, else its stops. */
function pathOf(timetable: Timetable, { shapeId, pattern }: PlannedTrip): Float64Array {
  const shape = shapeId === null ? undefined : timetable.shape(shapeId);
  if (shape && shape.length >= 4) return new Float64Array(shape);
  return new Float64Array(pattern.stops.flatMap(({ lat, lon }) => (lat === null || lon === null ? [] : [lon, lat])));
}

function partOf(timetable: Timetable, { id, name, color, textColor, mode, agency }: Line): Part {
  const properties = { id, name, color, textColor, mode, ...(agency !== null && { agency }) };
  return () => {
    const paths = timetable.variantsOfLine(id).map((trip) => pathOf(timetable, trip));
    const distinct = new Map(paths.map((path) => [createHash('sha1').update(path).digest('hex'), path]));
    const lines = [...distinct.values()]
      .filter((path) => path.length >= 4)
      .map((path) => range(path.length / 2).map((index) => [at(path, 2 * index), at(path, 2 * index + 1)]));
    const features = lines.map(
      (coordinates): Feature => ({ type: 'Feature', properties, geometry: { type: 'LineString', coordinates } }),
    );
    return { features, corners: lines.flat() };
  };
}

/** One feature for each distinct path of each line. */
export const routesLayer = (timetable: Timetable, pause: Pause): Promise<Layer> =>
  cutLayer(
    [...timetable.lines.values()].map((line) => partOf(timetable, line)),
    pause,
  );
