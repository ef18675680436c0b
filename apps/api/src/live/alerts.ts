import type { Alert, AlertSelector } from '@linepulse/model';
import type { Names } from './names.ts';

/** Whether one of its periods starts or ends after one time, and by another. */
export const turnsBetween = ({ activePeriods }: Alert, after: number, until: number): boolean =>
  activePeriods.some(({ start, end }) => [start, end].some((time) => time !== null && time > after && time <= until));

/** The lines that a selector names: directly, through a trip, or as all of an agency's or a mode's. */
function linesOfSelector({ line, tripId, stop, agency, routeType }: AlertSelector, names: Names): string[] | 'any' {
  if (line !== null) return [line];
  if (tripId !== null) return [names.trip({ tripId, timetableId: null })?.line ?? []].flat();
  if (stop !== null || (agency === null && routeType === null)) return [];
  if (!names.timetable) return routeType === null ? 'any' : [];
  // A timetable with one agency need not name it.
  return [...names.timetable.lines.values()]
    .filter((known) => agency === null || known.agency === null || known.agency === agency)
    .filter((known) => routeType === null || known.routeType === routeType)
    .map(({ id }) => id);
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
  if (selector.stop === null || (lines && selector.line !== null && !lines.has(selector.line))) return false;
  return [stop, names.stop(stop)?.station].includes(selector.stop) || names.stop(selector.stop)?.station === stop;
}
