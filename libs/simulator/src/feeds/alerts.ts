import { seededRandom } from '@linepulse/base';
import { floorTo, MINUTE } from '@linepulse/model';
import type { transit_realtime } from 'gtfs-realtime-bindings';
import { between, pick, subseed } from '../chance.ts';
import type { Line } from '../network/network.ts';
import { encodeFeed, realtime } from './message.ts';

const { Cause, Effect, SeverityLevel } = realtime.Alert;

/** Each kind happens once in every period, for part of it. */
const KINDS = [
  {
    periodSeconds: 25 * MINUTE,
    codes: { cause: Cause.TECHNICAL_PROBLEM, effect: Effect.SIGNIFICANT_DELAYS, severityLevel: SeverityLevel.WARNING },
    header: (line: string, station: string) => `Line ${line}: signal fault near ${station}`,
    description: 'Some trips may be held for a few minutes while it is mended.',
    isAtStop: false,
  },
  {
    periodSeconds: 55 * MINUTE,
    codes: { cause: Cause.OTHER_CAUSE, effect: Effect.REDUCED_SERVICE, severityLevel: SeverityLevel.WARNING },
    header: (line: string) => `Line ${line}: some trips may be cancelled`,
    description: 'We are short of vehicles. Check the departure board before you travel.',
    isAtStop: false,
  },
  {
    periodSeconds: 130 * MINUTE,
    codes: { cause: Cause.MAINTENANCE, effect: Effect.ACCESSIBILITY_ISSUE, severityLevel: SeverityLevel.INFO },
    header: (_line: string, station: string) => `No step-free access at ${station}`,
    description: 'The ramp to the platform is being repaired. The next stop is step-free.',
    isAtStop: true,
  },
  {
    periodSeconds: 310 * MINUTE,
    codes: { cause: Cause.CONSTRUCTION, effect: Effect.OTHER_EFFECT, severityLevel: SeverityLevel.INFO },
    header: (line: string, station: string) => `Line ${line}: building works at ${station}`,
    description: 'The shelter is closed. Follow the signs to the waiting area.',
    isAtStop: true,
  },
];

const english = (text: string) => ({ translation: [{ text, language: 'en' }] });

export function alerts(seed: number, lines: Line[], now: number): Uint8Array {
  const entities = KINDS.flatMap((kind, index): transit_realtime.IFeedEntity[] => {
    const period = floorTo(now, kind.periodSeconds);
    const random = seededRandom(subseed(subseed(seed, index), period));
    const start = period + Math.round(kind.periodSeconds * between(random, 0, 0.15));
    const end = period + Math.round(kind.periodSeconds * between(random, 0.7, 1));
    if (now < start || now >= end) return [];
    const line = pick(random, lines);
    const { platform } = pick(random, pick(random, line.patterns).stops);
    const alert = {
      ...kind.codes,
      activePeriod: [{ start, end }],
      informedEntity: [{ routeId: line.id, stopId: kind.isAtStop ? platform.id : null }],
      headerText: english(kind.header(line.name, platform.station.name)),
      descriptionText: english(kind.description),
    };
    return [{ id: `alert-${index}-${period}`, alert }];
  });
  return encodeFeed(now, entities);
}
