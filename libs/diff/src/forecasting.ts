import { floorTo, HOUR, type Prediction, SampleWriter, type Trip, type TripInstance } from '@linepulse/model';
import { lastCallOf, type Plan, planOf, type Timetable, type Timetables, timetablesOf } from '@linepulse/timetable';
import {
  type CallDelays,
  expectedAt,
  forecastFrom,
  forgetOld,
  learn,
  Outlook,
  packForecast,
  type TrackedPassage,
  type TripPlace,
  tripAfter,
  unpackForecast,
} from '@linepulse/tracking';
import type { DifferState } from './state.ts';

/** Makes our own forecasts for one snapshot's trips, from what its feed's vehicles have done up to then. */
export class Forecasting {
  readonly #timetables: Timetables;
  readonly #outlook: Outlook;

  constructor(
    private readonly state: DifferState,
    inUse: readonly Timetable[],
    private readonly time: number,
    previousTime = time,
  ) {
    this.#timetables = timetablesOf(inUse);
    this.#outlook = new Outlook(state, time);
    if (floorTo(time, HOUR) !== floorTo(previousTime, HOUR)) forgetOld(state, time);
  }

  learn(passage: TrackedPassage): void {
    const plan = planOf(passage.trip, this.#timetables);
    if (plan) learn(this.state, plan, passage);
  }

  /** Call it only once all of the snapshot's passages have been learnt from. */
  forecastAt(place: TripPlace): string | undefined {
    const plan = planOf(place.trip, this.#timetables);
    const forecast = plan && forecastFrom(this.#outlook, plan, place);
    return forecast ? packForecast(forecast) : undefined;
  }

  /**
   * The samples of a trip's forecast as it was published, which is what riders see.
   *
   * @param hasOwnPlace whether a vehicle is on a trip already, so that the forecast from the trip before does not count
   */
  samplesOf(trip: Trip, hasOwnPlace: (tripKey: string) => boolean): Prediction[] {
    const plan = planOf(trip, this.#timetables);
    if (!plan || trip.forecast === undefined) return [];
    const { own, next } = unpackForecast(trip.forecast);
    const planned = next && plan.timetable.trip(next.tripId);
    const following = planned && tripAfter(trip, planned);
    const later = following && !hasOwnPlace(following.key) ? this.#sampled(following, { ...plan, planned }, next) : [];
    return [...this.#sampled(trip, plan, own), ...later];
  }

  #sampled(trip: TripInstance, plan: Plan, delays: CallDelays): Prediction[] {
    const writer = new SampleWriter(this.time);
    for (let call = delays.firstCall, last = lastCallOf(plan); call <= last; call++) {
      const { arrival, departure } = expectedAt(plan, delays, call);
      writer.add(call, call === 0 ? departure : arrival);
    }
    const samples = writer.text;
    return samples ? [{ trip, source: 'position', hasVehicle: true, samples }] : [];
  }
}
