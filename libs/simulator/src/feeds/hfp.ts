import { at } from '@linepulse/base';
import { DAY, gtfsTime, isoDate, isoTime, MINUTE } from '@linepulse/model';
import type { Call } from '../operations/driving.ts';
import { isReporting, loadAt, type Motion, motionAt } from '../operations/motion.ts';
import type { Operations } from '../operations/operations.ts';
import { gpsFix } from '../operations/receiver.ts';
import type { Run } from '../operations/run.ts';
import { vehicleId, vehicleNumber } from '../operations/runs.ts';
import { placeOf } from '../operations/wandering.ts';
import type { FeedOptions } from '../options.ts';

export interface HfpMessage {
  /** The vehicle's time, in seconds since the epoch. */
  time: number;
  topic: string;
  /** JSON. */
  payload: string;
}

type EventName = 'VP' | 'ARS' | 'PDE' | 'DEP' | 'PAS';

/** A run, with what all its messages share. */
interface Journey {
  run: Run;
  calls: Call[];
  oday: string;
  start: string;
}

const hfpTime = (time: number): string => isoTime(time).replace('Z', '.000Z');

function journeyOf(run: Run, calls: Call[]): Journey {
  return { run, calls, oday: isoDate(run.day.date), start: gtfsTime(run.startSeconds % DAY).slice(0, 5) };
}

/** Whole degrees, then a level for each decimal place, with the latitude's digit before the longitude's. */
function geohash(lat: number, lon: number): string {
  const digit = (degrees: number, scale: number) => Math.floor(degrees * scale) % 10;
  const level = (scale: number) => `${digit(lat, scale)}${digit(lon, scale)}`;
  return `${Math.floor(lat)};${Math.floor(lon)}/${level(10)}/${level(100)}/${level(1_000)}`;
}

/** The events of the last stop reached that fall in this second. A skipped stop has none: `PAS` would be a visit. */
function stopEvents({ calls }: Journey, call: Call, time: number): EventName[] {
  if (call.skipped) return [];
  if (!call.stands) return time === call.arrival ? ['PAS'] : [];
  if (time === call.arrival && call !== calls[0]) return ['ARS'];
  return time === call.departure ? ['PDE', 'DEP'] : [];
}

/** `call` is the stop of a stop event, and null for a position. */
function message(
  event: EventName,
  { run, oday, start }: Journey,
  { motion, call, time, tst }: { motion: Motion; call: Call | null; time: number; tst: string },
  options: FeedOptions,
): HfpMessage {
  const { line, pattern, plannedStart } = run;
  const { lat, lon, bearing, speed } = gpsFix(run, placeOf(run, motion, time), time, options);
  const standingAt = call ?? (motion.isStopped ? motion.call : null);
  const dir = `${pattern.direction + 1}`;
  const delay = call && event === 'ARS' ? time - plannedStart - call.stop.arrival : motion.delay;
  const load = options.sendOccupancy ? Math.min(loadAt(run, motion.reached), 100) : 0;
  const body = {
    desi: line.name,
    dir,
    oper: Number(line.mode.agency),
    veh: vehicleNumber(run, motion.reached),
    tst,
    tsi: time,
    spd: options.sendSpeed ? speed : null,
    hdg: bearing,
    lat,
    long: lon,
    acc: null,
    dl: -delay,
    odo: Math.round(motion.metres),
    drst: Number(motion.isStopped),
    oday,
    jrn: run.startSeconds / MINUTE,
    line: Number(line.id),
    start,
    loc: 'GPS',
    stop: standingAt && Number(standingAt.stop.platform.id),
    route: line.id,
    // Only ferries count their passengers. Others say whether they are full.
    occu: line.mode.name === 'ferry' || load === 100 ? load : 0,
    ttarr: call ? hfpTime(plannedStart + call.stop.arrival) : undefined,
    ttdep: call ? hfpTime(plannedStart + call.stop.departure) : undefined,
  };
  const vehicle = `${line.mode.name}/${vehicleId(run, motion.reached)}`;
  const nextStop = time > run.end ? 'EOL' : motion.call.stop.platform.id;
  const journey = `${line.id}/${dir}/${pattern.headsign}/${start}/${nextStop}`;
  const topic = `/hfp/v2/journey/ongoing/${event.toLowerCase()}/${vehicle}/${journey}/5/${geohash(lat, lon)}`;
  return { time, topic, payload: `{"${event}":${JSON.stringify(body)}}` };
}

export function* hfpMessages(
  operations: Operations,
  from: number,
  to: number,
  options: FeedOptions,
): Generator<HfpMessage> {
  // A minute at a time, so that a long span holds only the journeys under way.
  for (let minute = Math.ceil(from); minute < to; minute += MINUTE) {
    const until = Math.min(to, minute + MINUTE);
    const journeys = [...operations.runsDuring(minute, until)].map((run) => journeyOf(run, operations.callsOf(run)));
    for (let time = minute; time < until; time++) {
      const tst = hfpTime(time);
      for (const journey of journeys) {
        if (!isReporting(journey.run, time, options)) continue;
        const motion = motionAt(journey.run, journey.calls, time);
        yield message('VP', journey, { motion, call: null, time, tst }, options);
        const call = at(journey.calls, motion.reached);
        for (const event of stopEvents(journey, call, time)) {
          yield message(event, journey, { motion, call, time, tst }, options);
        }
      }
    }
  }
}
