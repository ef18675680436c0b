import { at } from '@linepulse/base';
import { type Call, type Passage, tripKey } from '@linepulse/model';
import { findCall, misfitInTime, type Plan, planOf } from '@linepulse/timetable';
import type { CallName, FeedTrip, NotedCall } from './state.ts';
import type { Step } from './step.ts';

/** More than any trip makes. A feed that runs one trip for ever forgets the oldest. */
const MAX_NOTED_CALLS = 300;
const RECENT_CALLS = 3;

const timeOf = (call: Pick<Call, 'arrival' | 'departure'>): number | null => call.departure ?? call.arrival;

/** What the plan's times count from if the trip stays as late as it last was. */
function originOf(plan: Plan, { calls }: FeedTrip): number | null {
  const { pattern, departures } = plan.planned;
  for (const { sequence, departure } of calls.toReversed()) {
    const call = sequence === null ? -1 : pattern.sequences.indexOf(sequence);
    if (departure !== null && call >= 0) return departure - at(departures, call);
  }
  return plan.dayStart;
}

/** The earlier word on the same call of a trip with no plan. Only a call elsewhere in between makes a stop a new one. */
function notedWithoutPlan({ calls }: FeedTrip, call: Call, following: Call[]): NotedCall | undefined {
  const here = calls.filter(({ stop }) => stop === call.stop);
  const numbered = call.sequence === null ? undefined : here.findLast(({ sequence }) => sequence === call.sequence);
  if (numbered || call.stop === null) return numbered;
  const time = timeOf(call);
  if (time === null) return here.at(-1);
  const distance = (noted: NotedCall) => Math.abs((timeOf(noted) ?? time) - time);
  const [nearest] = here.sort((a, b) => distance(a) - distance(b));
  const before = (nearest && timeOf(nearest)) ?? time;
  const isBetween = (other: NotedCall) => {
    const then = timeOf(other) ?? time;
    // A stop that this very update puts later is being revised too.
    return (then - before) * (time - then) > 0 && !following.some(({ stop }) => stop === other.stop);
  };
  return calls.some(isBetween) ? undefined : nearest;
}

/** A trip that keeps a headway and has no start time is named by its vehicle, for lap after lap. */
const goesInLaps = ({ trip }: FeedTrip, plan: Plan | null): boolean =>
  trip.startTime === null && (plan ? plan.dayStart === null : trip.key !== tripKey(trip));

/** Names the lap that a call is on. A new one begins when the vehicle is back at an earlier call, later. */
function lapOf({ calls }: FeedTrip, plan: Plan | null, sequence: number, time: number): number {
  const latest = calls.findLast((noted) => noted.sequence !== null && timeOf(noted) !== null) ?? calls.at(-1);
  if (!latest || latest.sequence === null || latest.noticedAt === null) return time;
  const since = time - (timeOf(latest) ?? time);
  if (sequence > latest.sequence || since <= 0) return latest.noticedAt;
  if (!plan) return sequence < latest.sequence ? time : latest.noticedAt;
  // A revised time moves the trip by much less than a lap does.
  const { departures, pattern } = plan.planned;
  const plannedAt = (one: number) => departures[pattern.sequences.indexOf(one)] ?? 0;
  const lapSeconds = at(departures, departures.length - 1) - at(departures, 0);
  return since + plannedAt(latest.sequence) - plannedAt(sequence) > lapSeconds / 2 ? time : latest.noticedAt;
}

function identify(feedTrip: FeedTrip, plan: Plan | null, call: Call, following: Call[], time: number) {
  const index = plan && findCall(plan, call, (one) => misfitInTime(plan, originOf(plan, feedTrip), time)(one));
  const isPlanned = plan && index !== null;
  const isLapping = goesInLaps(feedTrip, plan);
  const number = isPlanned ? at(plan.planned.pattern.sequences, index) : isLapping ? call.sequence : null;
  if (number !== null) {
    const name: CallName = {
      stop: isPlanned ? at(plan.planned.pattern.stopIds, index) : call.stop,
      sequence: number,
      noticedAt: isLapping ? lapOf(feedTrip, plan, number, time) : null,
    };
    const isSame = ({ stop, sequence, noticedAt }: CallName) =>
      stop === name.stop && sequence === name.sequence && noticedAt === name.noticedAt;
    return { index, name, noted: feedTrip.calls.find(isSame) };
  }
  const noted = notedWithoutPlan(feedTrip, call, following);
  const { stop, sequence } = noted ?? call;
  const noticedAt = noted ? noted.noticedAt : sequence === null ? time : null;
  return { index: null, name: { stop, sequence, noticedAt }, noted };
}

/** An older call is revised whole, so it is needed only to take back a skip, or to find its name again. */
const worthKeeping = (calls: NotedCall[]): NotedCall[] =>
  calls
    .filter(({ skipped, noticedAt }, index) => skipped || noticedAt !== null || index >= calls.length - RECENT_CALLS)
    .slice(-MAX_NOTED_CALLS);

/** Turns what trip updates and stop events say into visits, adding each word to what the feed said before. */
export function takePassage(step: Step, { trip, source, vehicleId, calls }: Passage, snapshotTime: number): void {
  const plan = planOf(trip, step.around);
  for (const [position, call] of calls.entries()) {
    // An event has a time of its own, which does not depend on the batch that it came in.
    const heardAt = source === 'event' ? (timeOf(call) ?? snapshotTime) : snapshotTime;
    const feedTrip = step.meet(trip, heardAt);
    const { index, name, noted } = identify(feedTrip, plan, call, calls.slice(position + 1), timeOf(call) ?? heardAt);
    const word: NotedCall = {
      stop: name.stop,
      sequence: name.sequence,
      noticedAt: name.noticedAt,
      arrival: call.skipped ? null : (call.arrival ?? noted?.arrival ?? null),
      departure: call.skipped ? null : (call.departure ?? noted?.departure ?? null),
      skipped: call.skipped,
      plannedArrival: call.plannedArrival ?? noted?.plannedArrival,
      plannedDeparture: call.plannedDeparture ?? noted?.plannedDeparture,
      // A last prediction that completes or corrects a report must not lose to it.
      source: source === 'prediction' && noted && (noted.skipped || noted.source === 'reported') ? 'reported' : source,
      saidAt: Math.max(heardAt, (noted?.saidAt ?? 0) + 1),
    };
    const tell = (said: NotedCall) => step.tell(feedTrip, plan, said, index, vehicleId);
    if (noted?.skipped && !call.skipped) tell({ ...word, arrival: null, departure: null });
    tell(word);
    feedTrip.calls = worthKeeping([...feedTrip.calls.filter((other) => other !== noted), word]);
  }
}
