import type { Alert, AlertSelector } from '@linepulse/model';
import { isOfType } from '@linepulse/timetable';
import type { Names } from './names.ts';

/** Whether one of its periods starts or ends after one time, and by another. */
export const turnsBetween = ({ activePeriods }: Alert, after: number, until: number): boolean =>
  activePeriods.some(({ start, end }) => [start, end].some((time) => time !== null && time > after && time <= until));

/** Whether all that a selector says of lines holds for one. What the timetable does not tell counts as holding. */
function fitsLine({ line, tripId, agency, routeType }: AlertSelector, id: string, names: Names): boolean {
  const ofTrip = names.trip({ tripId, timetableId: null })?.line;
  if ((line ?? id) !== id || (ofTrip ?? id) !== id) return false;
  const known = names.line(id);
  if (!known) return true;
  // A timetable with one agency need not name it.
  return (agency === null || (known.agency ?? agency) === agency) && (routeType === null || isOfType(known, routeType));
}

/** The lines that a selector names: directly, through a trip, or as all of an agency's or a mode's. */
function linesOfSelector(selector: AlertSelector, names: Names): string[] | 'any' {
  const { line, tripId, stop, agency, routeType } = selector;
  const fitting = (ids: string[]) => ids.filter((id) => fitsLine(selector, id, names));
  if (line !== null || tripId !== null)
    return fitting([line ?? names.trip({ tripId, timetableId: null })?.line ?? []].flat());
  if (stop !== null || (agency === null && routeType === null)) return [];
  if (!names.timetable) return routeType === null ? 'any' : [];
  return fitting([...names.timetable.lines.keys()]);
}

export function linesOfAlert(selectors: readonly AlertSelector[], names: Names): string[] | 'any' {
  const found = selectors.map((selector) => linesOfSelector(selector, names));
  return found.includes('any') ? 'any' : [...new Set(found.flat())];
}

/** Whether a selector names a stop, its station or one of its platforms, for one of some lines if any are given. */
export function selectsStop(
  selector: AlertSelector,
  stop: string,
  lines: ReadonlySet<string> | undefined,
  names: Names,
) {
  if (selector.stop === null) return false;
  if (![stop, names.stop(stop)?.station].includes(selector.stop) && names.stop(selector.stop)?.station !== stop)
    return false;
  const fits = (id: string) => fitsLine(selector, id, names);
  if (lines) return [...lines].some(fits);
  if (selector.line !== null) return fits(selector.line);
  const { timetable } = names;
  if (!timetable?.stopTimeCount || (selector.agency === null && selector.routeType === null)) return true;
  const callsHere = (line: string) =>
    timetable
      .variantsOfLine(line)
      .some(({ pattern }) => pattern.stops.some(({ id, station }) => id === stop || station === stop));
  return [...timetable.lines.keys()].some((line) => fits(line) && callsHere(line));
}
