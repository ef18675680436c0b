import {
  type Change,
  type ChangeKind,
  floorTo,
  isFromPosition,
  isLive,
  isoTime,
  presentAlert,
  presentTrip,
  presentVehicle,
  type Trip,
  TripIndex,
} from '@linepulse/model';
import { presentVisit, visitsOf } from '@linepulse/observing';
import { type Runtime, readChanges } from '@linepulse/pipeline';
import { readTrips } from '@linepulse/statistics/visits';
import { storedWindowRows } from '@linepulse/statistics/windows';
import { printJsonLines } from '../output.ts';
import type { TimeRange } from '../recordings/archived.ts';

export type Printable = 'windows' | 'changes' | 'visits';

export interface Printer {
  /** Prints what is ready while the replay runs. Gives the last change entry that it no longer needs. */
  follow?(): Promise<string | null>;
  /** Prints the rest, once every row is stored. */
  end(): Promise<unknown>;
}

function windowsPrinter({ db, config }: Runtime, network: string, { from, to }: TimeRange): Printer {
  return {
    async end() {
      for await (const rows of storedWindowRows(db, {
        network,
        from: floorTo(from, config.pipeline.windowSeconds),
        to,
      })) {
        await printJsonLines(rows.map(({ partial: _partial, ...row }) => row));
      }
    },
  };
}

function changesPrinter({ broker, config }: Runtime, network: string, { from, to }: TimeRange): Printer {
  const trips = new TripIndex(config.networks.flatMap((each) => each.feeds.map(({ id }) => id)));
  let cursor: string | null = null;

  const presentValue = ({ entity, value }: Change, feed: string, time: number) => {
    if (entity === 'trip') return presentTrip(value, time);
    return entity === 'alert' ? presentAlert(value) : presentVehicle(value, trips.tripOf(value, feed));
  };
  const shown = new Set<string>();
  /** A trip from positions is printed while no feed gives it a delay, and leaves only if it has been printed. */
  function isTold(trip: Trip, kind: ChangeKind, feed: string): boolean {
    const name = `${feed} ${trip.key}`;
    if (!isLive(kind)) return kind === 'removed' ? shown.delete(name) : shown.has(name);
    const isShown = trips.isShown(trip, feed);
    if (isShown) shown.add(name);
    return isShown;
  }
  async function follow(): Promise<string | null> {
    const entries = await readChanges(broker, network, cursor);
    for (const { id, feed, type, time, freshSeconds, changes } of entries) {
      if (type !== 'end') trips.hear(feed, { time, freshSeconds });
      for (const { entity, kind, value } of changes) {
        if (entity === 'trip') trips[isLive(kind) ? 'set' : 'delete'](value, feed);
      }
      await printJsonLines(
        (time >= from && time < to ? changes : []).flatMap((change, index) => {
          const { entity, kind, value } = change;
          if (entity === 'trip' && isFromPosition(value) && !isTold(value, kind, feed)) return [];
          return {
            cursor: `${id}.${index}`,
            feed,
            time: isoTime(time),
            entity,
            key: value.key,
            kind,
            value: presentValue(change, feed, time),
          };
        }),
      );
      cursor = id;
    }
    return entries.length > 0 ? follow() : cursor;
  }
  return { follow, end: follow };
}

function visitsPrinter({ db }: Runtime, network: string, { from, to }: TimeRange): Printer {
  return {
    async end() {
      for await (const trip of readTrips(db, { network })) {
        const made = visitsOf(trip).filter(({ skipped, actualArrival, actualDeparture }) => {
          const time = actualDeparture ?? actualArrival ?? from;
          return !skipped && time >= from && time < to;
        });
        await printJsonLines(made.map(presentVisit));
      }
    },
  };
}

export const PRINTERS: Record<Printable, (runtime: Runtime, network: string, range: TimeRange) => Printer> = {
  windows: windowsPrinter,
  changes: changesPrinter,
  visits: visitsPrinter,
};
