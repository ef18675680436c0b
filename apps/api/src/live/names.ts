import { hashText } from '@linepulse/base';
import type { TripInstance } from '@linepulse/model';
import type { Runtime } from '@linepulse/pipeline';
import {
  type Line,
  type PlannedTrip,
  type Stop,
  type Timetable,
  type Timetables,
  timetablesOf,
} from '@linepulse/timetable';

/** Looks ids up in a network's timetables. While one replaces another, trips under way still use the old ids. */
export class Names {
  /** Differs when the timetables do. */
  readonly version: string;
  /** The one in force. */
  readonly timetable: Timetable | undefined;
  readonly around: Timetables;

  constructor(private readonly timetables: readonly Timetable[] = []) {
    this.version = hashText(timetables.map(({ id }) => id).join()).toString(36);
    this.timetable = timetables[0];
    this.around = timetablesOf(timetables);
  }

  line(id: string | null): Line | undefined {
    return id === null ? undefined : this.#first((timetable) => timetable.lines.get(id));
  }

  stop(id: string | null): Stop | undefined {
    return id === null ? undefined : this.#first((timetable) => timetable.stops.get(id));
  }

  /** A later timetable may use the same id for another trip, so the one that the trip was matched to comes first. */
  trip({ tripId, timetableId }: Pick<TripInstance, 'tripId' | 'timetableId'>): PlannedTrip | undefined {
    if (tripId === null) return undefined;
    const matched = this.timetables.find(({ id }) => id === timetableId);
    return matched?.trip(tripId) ?? this.#first((timetable) => timetable.trip(tripId));
  }

  #first<Found>(find: (timetable: Timetable) => Found | undefined): Found | undefined {
    for (const timetable of this.timetables) {
      const found = find(timetable);
      if (found) return found;
    }
    return undefined;
  }
}

export const namesOf = async ({ timetables }: Runtime, network: string): Promise<Names> =>
  new Names(await timetables.inUse(network));
