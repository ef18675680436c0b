import type { Alert, AlertSelector } from '@linepulse/model';
import type { Timetables } from '@linepulse/timetable';
import bindings, { type transit_realtime as Rt } from 'gtfs-realtime-bindings';
import { selectsAnything } from '../alerts.ts';
import { isKnownLine, isKnownStop } from './known.ts';
import { uniqueIds } from './message.ts';

const { Cause, Effect, SeverityLevel } = bindings.transit_realtime.Alert;

const numberIn = (names: object, name: string | null): number | null =>
  Object.entries(names).find(([known]) => known === name)?.[1] ?? null;

function textsOf(alert: Alert, part: 'header' | 'description' | 'url'): Rt.ITranslatedString | null {
  const sent = alert.translations.flatMap(({ language, [part]: text }) => (text === null ? [] : { text, language }));
  const text = alert[part];
  return sent.length > 0 ? { translation: sent } : text === null ? null : { translation: [{ text }] };
}

function selectorOf(selector: AlertSelector, around: Timetables): Rt.IEntitySelector[] {
  const { agency, line, routeType, direction, tripId, serviceDate, startTime, stop } = selector;
  if (!selectsAnything(selector) || !isKnownLine(line, around) || !isKnownStop(stop, around)) return [];
  const namesRun = (tripId ?? serviceDate ?? startTime) !== null;
  const trip = namesRun ? { tripId, routeId: line, directionId: direction, startDate: serviceDate, startTime } : null;
  const directionId = line === null ? null : direction;
  return [{ agencyId: agency, routeId: line, routeType, directionId, trip, stopId: stop }];
}

/** Those that are about something and are not over, each once however many feeds have it. */
export function* alertEntities(alerts: readonly Alert[], around: Timetables, time: number): Iterable<Rt.IFeedEntity> {
  const unique = uniqueIds();
  const written = new Set<string>();
  for (const alert of alerts) {
    const { activePeriods } = alert;
    const informedEntity = alert.selectors.flatMap((selector) => selectorOf(selector, around));
    const isOver = activePeriods.length > 0 && activePeriods.every(({ end }) => end !== null && end <= time);
    const content = JSON.stringify({ ...alert, key: null });
    if (informedEntity.length === 0 || isOver || written.has(content)) continue;
    written.add(content);
    const [header, description] = [textsOf(alert, 'header'), textsOf(alert, 'description')];
    const isAlways = activePeriods.some(({ start, end }) => (start ?? end) === null);
    yield {
      id: unique(alert.key),
      alert: {
        activePeriod: isAlways ? [] : activePeriods,
        informedEntity,
        cause: numberIn(Cause, alert.cause),
        effect: numberIn(Effect, alert.effect),
        severityLevel: numberIn(SeverityLevel, alert.severity),
        url: textsOf(alert, 'url'),
        // The reference asks for both.
        headerText: header ?? description,
        descriptionText: description ?? header,
      },
    };
  }
}
