import { at, seededRandom } from '@linepulse/base';
import { subseed } from '../chance.ts';
import type { FeedOptions } from '../options.ts';
import type { Call } from './driving.ts';
import type { Run } from './run.ts';
import { creptMetres } from './wandering.ts';

export interface Motion {
  /** The index of the last stop reached. */
  reached: number;
  /** Whether it stands at that stop. */
  isStopped: boolean;
  /** The call that it stands at, else the next one. */
  call: Call;
  metres: number;
  speed: number;
  delay: number;
}

/** The share of the time between two stops that is spent gathering speed, and again braking. */
const RAMP = 0.2;

/** The share of the way covered after a share of the time, and the speed as a multiple of the mean. */
function progress(elapsed: number, rampUp: number, rampDown: number): { covered: number; pace: number } {
  const top = 1 / (1 - (rampUp + rampDown) / 2);
  const left = 1 - elapsed;
  if (elapsed < rampUp) return { covered: (top * elapsed ** 2) / (2 * rampUp), pace: (top * elapsed) / rampUp };
  if (left < rampDown) return { covered: 1 - (top * left ** 2) / (2 * rampDown), pace: (top * left) / rampDown };
  return { covered: top * (elapsed - rampUp / 2), pace: top };
}

/** The share of the way between two calls that is behind, and the share covered in a second. */
function wayAt(from: Call, to: Call, time: number): { covered: number; rate: number } {
  const moving = to.halts.reduce((left, { seconds }) => left - seconds, to.arrival - from.departure);
  let [since, behind] = [from.departure, 0];
  for (const { share, seconds } of [...to.halts, { share: 1, seconds: Number.POSITIVE_INFINITY }]) {
    const duration = (share - behind) * moving;
    if (time < since + duration) {
      const [rampUp, rampDown] = [behind > 0 || from.stands ? RAMP : 0, share < 1 || to.stands ? RAMP : 0];
      const { covered, pace } = progress((time - since) / duration, rampUp, rampDown);
      return { covered: behind + covered * (share - behind), rate: pace / moving };
    }
    [since, behind] = [since + duration + seconds, share];
    if (time < since) break;
  }
  return { covered: behind, rate: 0 };
}

/** Where a run's vehicle really is, at any time from sign-on to sign-off. */
export function motionAt(run: Run, calls: Call[], time: number): Motion {
  const { plannedStart } = run;
  const reached = Math.max(
    0,
    calls.findLastIndex(({ arrival }) => arrival <= time),
  );
  const [from, to] = [at(calls, reached), calls[reached + 1]];
  const leavingDelay = from.departure - plannedStart - from.stop.departure;
  const metres = from.stop.metres + (reached === 0 ? creptMetres(run, time) : 0);
  if (!to || time < from.departure) {
    const delay = reached === 0 ? Math.max(0, time - plannedStart) : leavingDelay;
    return { reached, isStopped: true, call: from, metres, speed: 0, delay };
  }
  const length = to.stop.metres - metres;
  const { covered, rate } = wayAt(from, to, time);
  const reachingDelay = to.arrival - plannedStart - to.stop.arrival;
  return {
    reached,
    isStopped: false,
    call: to,
    metres: metres + covered * length,
    speed: Math.round(100 * rate * length) / 100,
    delay: Math.round(leavingDelay + covered * (reachingDelay - leavingDelay)),
  };
}

/** Whether the vehicle is on this run and can be heard. */
export function isReporting(run: Run, time: number, { dropoutShare }: FeedOptions): boolean {
  if (run.cancelled || time < run.signOn || time >= run.signOff) return false;
  return seededRandom(subseed(run.seed, Math.floor((time - run.signOn) / 60)))() >= dropoutShare;
}

/** How full a vehicle is on leaving a stop, in per cent. It fills towards the middle of its trip, and may overflow. */
export function loadAt({ block, startSeconds, pattern }: Run, reached: number): number {
  const peak = 20 + (Math.abs(subseed(block.number, startSeconds)) % 100);
  return Math.round(peak * Math.sin((Math.PI * (reached + 1)) / pattern.stops.length));
}
