import { DAY, HOUR } from '@linepulse/model';
import { bell, between, subseed } from '../chance.ts';
import { chanceOf } from '../mess.ts';
import type { PatternStop } from '../network/patterns.ts';
import type { Conditions } from './run.ts';

/** A wait between two stops. */
export interface Halt {
  /** Where, as a share of the way. */
  share: number;
  seconds: number;
}

/** What the street adds to the way to one stop, and to the stay there. */
export interface Hindrance {
  /** Multiples of the usual time. */
  driving: number;
  dwelling: number;
  halts: Halt[];
  isNobodyWaiting: boolean;
}

const LIT_SHARE = 0.4;
const RED_SHARE = 0.5;
const QUEUE_SHARE = 0.03;
/** A light's stop line lies across the crossing from the platform. */
const STOP_LINE_METRES = 50;

function haltsBefore({ seed, line }: Conditions, from: PatternStop, stop: PatternStop): Halt[] {
  if (!line.mode.followsStreets) return [];
  const street = chanceOf(Number(stop.platform.id), 'trafficLights');
  const random = chanceOf(subseed(seed, stop.sequence), 'trafficLights');
  const halts: Halt[] = [];
  if (random() < QUEUE_SHARE) halts.push({ share: between(random, 0.15, 0.4), seconds: between(random, 15, 80) });
  if (street() < LIT_SHARE && random() < RED_SHARE) {
    const atCrossing = Math.max(0.5, 1 - STOP_LINE_METRES / (stop.metres - from.metres));
    halts.push({ share: street() < 0.5 ? atCrossing : between(street, 0.45, 0.7), seconds: between(random, 4, 40) });
  }
  return halts.map(({ share, seconds }) => ({ share, seconds: Math.round(seconds) }));
}

/** The slowdowns that hold on the way to the stop with this index. Each bites harder on some days than on others. */
function slowing({ line, pattern, startSeconds, day }: Conditions, index: number, stop: PatternStop): number {
  const hour = ((startSeconds + stop.arrival) % DAY) / HOUR;
  return line.slowdowns.reduce((factor, { share, fromDate, hours, direction, stops }, number) => {
    const holds =
      (fromDate === undefined || day.date >= fromDate) &&
      (hours === undefined || (hour >= hours[0] && hour < hours[1])) &&
      (direction === undefined || direction === pattern.direction) &&
      (stops === undefined || (index > stops[0] && index <= stops[1]));
    return holds ? factor * (1 + share * between(chanceOf(day.seed + number, 'slowLine'), 0.7, 1.3)) : factor;
  }, 1);
}

export function hindranceAt(conditions: Conditions, index: number, from: PatternStop, stop: PatternStop): Hindrance {
  const { seed, line, day, mess } = conditions;
  const { exposure, followsStreets } = line.mode;
  const [place, call] = [Number(stop.platform.id), subseed(seed, index)];
  let driving = slowing(conditions, index, stop);
  if (mess.includes('slowLine')) driving *= 1.2;
  if (mess.includes('fastLine')) driving *= 0.75;
  if (mess.includes('unevenSpeeds')) driving *= 1 + 0.15 * exposure * bell(chanceOf(place, 'unevenSpeeds'));
  if (mess.includes('unevenDays')) driving *= 1 + 0.04 * exposure * bell(chanceOf(day.seed, 'unevenDays'));
  return {
    driving,
    dwelling: mess.includes('unevenDwell') ? Math.exp(0.55 * exposure * bell(chanceOf(call, 'unevenDwell'))) : 1,
    halts: mess.includes('trafficLights') ? haltsBefore(conditions, from, stop) : [],
    // Some stops are nearly always used, and others only every other time.
    isNobodyWaiting:
      mess.includes('passedStops') &&
      followsStreets &&
      chanceOf(call, 'passedStops')() < 0.55 * chanceOf(place, 'passedStops')(),
  };
}
