import { MINUTE, type TripInstance } from '@linepulse/model';
import { planOf, type Timetable, type Timetables, timetablesOf } from '@linepulse/timetable';
import { routeOf } from './geometry/route.ts';
import { misfitOf } from './matching/inferring.ts';
import type { MadeCall, TrackedPassage } from './results.ts';
import type { Course, Lead, Run, Track, TrackerState } from './state.ts';

/** A vehicle that has reached no new stop for this long gives way to one that is further on. */
const STALLED_SECONDS = 2 * MINUTE;
const UNHEARD_SECONDS = MINUTE;
/** Of two vehicles that both drive a trip, it is the one's that fits its times better by this much. */
const BETTER_FIT_SECONDS = 3 * MINUTE;

type Claim = Pick<Lead, 'reached' | 'isRunning' | 'place'>;

/** Driving the trip counts for most, then waiting at its origin, and being parked elsewhere for least. */
const rankOf = ({ isRunning, place }: Claim): number => (isRunning ? 2 : Number(place?.isWaiting ?? false));

function outranks(claim: Claim, lead: Lead, time: number): boolean {
  const isGone = lead.isLost || time - lead.time > UNHEARD_SECONDS;
  if (!lead.isRunning) return isGone || rankOf(claim) > rankOf(lead);
  if (!claim.isRunning) return false;
  if (lead.place?.isInferred && !claim.place?.isInferred) return true;
  const [own, other] = [claim.place?.delay ?? null, lead.place?.delay ?? null];
  if (own !== null && other !== null && misfitOf(own) + BETTER_FIT_SECONDS < misfitOf(other)) return true;
  if (lead.place?.isFinished) return false;
  return isGone
    ? claim.reached >= lead.reached
    : claim.reached > lead.reached && time - lead.advancedAt > STALLED_SECONDS;
}

/** Gathers what one message shows. Of the vehicles on a trip, it lets only one speak. */
export class Step {
  readonly passages: TrackedPassage[] = [];
  readonly timetables: Timetables;

  constructor(
    readonly state: TrackerState,
    inUse: readonly Timetable[],
  ) {
    this.timetables = timetablesOf(inUse);
  }

  courseOf(trip: TripInstance): Course | null {
    const plan = planOf(trip, this.timetables);
    const route = plan && routeOf(plan);
    return route && { plan, route };
  }

  /** Says where a vehicle is on a trip, which counts if it speaks for that trip or now should. */
  claim(track: Track, tripKey: string, claim: Claim): void {
    const { vehicleId, time, placedOn } = track;
    const { reached, isRunning, place } = claim;
    const { leads } = this.state;
    if (placedOn !== null && placedOn !== tripKey && leads.get(placedOn)?.vehicleId === vehicleId) {
      this.losePlace(placedOn);
    }
    track.placedOn = tripKey;
    const lead = leads.get(tripKey);
    if (lead && lead.vehicleId !== vehicleId && !outranks(claim, lead, time)) return;
    if (lead) {
      // In place, so that no fix leaves the garbage collector an old record.
      if (lead.reached !== reached) lead.advancedAt = time;
      lead.vehicleId = vehicleId;
      lead.time = time;
      lead.reached = reached;
      lead.isRunning = isRunning;
      lead.place = place;
      lead.isLost = false;
      leads.touch(tripKey);
    } else leads.set(tripKey, { vehicleId, time, reached, advancedAt: time, isRunning, place, isLost: false });
  }

  losePlace(tripKey: string): void {
    const lead = this.state.leads.get(tripKey);
    if (!lead || lead.isLost) return;
    lead.isLost = true;
    this.state.leads.touch(tripKey);
  }

  tell({ vehicleId, time }: Track, { trip, isInferred }: Pick<Run, 'trip' | 'isInferred'>, made: MadeCall[]): void {
    const calls = made.filter(({ arrival, departure }) => arrival ?? departure);
    if (calls.length === 0 || (this.state.leads.get(trip.key)?.vehicleId ?? vehicleId) !== vehicleId) return;
    this.passages.push({ trip, isInferred, vehicleId, saidAt: time, calls });
  }
}
