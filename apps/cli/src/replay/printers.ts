import { type Change, isLive, isoTime, presentAlert, presentTrip, presentVehicle, TripIndex } from '@linepulse/model';
import { readChanges } from '@linepulse/queues';
import type { Runtime } from '@linepulse/runtime';
import { loadWindows, readTrips, storedWindowStarts } from '@linepulse/store';
import { presentVisit, visitsOf } from '@linepulse/visits';
import { rowsOf } from '@linepulse/windows';
import type { Printable } from '../commands/replay.ts';
import { printJsonLines } from '../output.ts';

export interface Printer {
  /** Prints what is ready while the replay runs. Gives the last change entry that it no longer needs. */
  follow?(): Promise<string | null>;
  /** Prints the rest, once every row is stored. */
  end(): Promise<unknown>;
}

const ALL_TIME = { from: 0, to: 10 ** 11 };

function windowsPrinter({ db }: Runtime, network: string): Printer {
  return {
    async end() {
      for (const start of await storedWindowStarts(db, { network, ...ALL_TIME })) {
        const rows = rowsOf(await loadWindows(db, { network, from: start, to: start + 1 }));
        await printJsonLines(rows.map(({ partial: _partial, ...row }) => row));
      }
    },
  };
}

function changesPrinter({ broker, config }: Runtime, network: string): Printer {
  const feeds = config.networks.flatMap((each) => each.feeds.map(({ id }) => id));
  const trips = new TripIndex();
  let cursor: string | null = null;

  const presentValue = ({ entity, value }: Change) => {
    if (entity === 'trip') return presentTrip(value);
    return entity === 'alert' ? presentAlert(value) : presentVehicle(value, trips.tripOf(value));
  };
  async function follow(): Promise<string | null> {
    const entries = await readChanges(broker, network, cursor);
    for (const { id, feed, time, changes } of entries) {
      for (const { entity, kind, value } of changes) {
        if (entity === 'trip') trips[isLive(kind) ? 'set' : 'delete'](value, feeds.indexOf(feed));
      }
      await printJsonLines(
        changes.map((change, index) => {
          const { entity, kind, value } = change;
          return {
            cursor: `${id}.${index}`,
            feed,
            time: isoTime(time),
            entity,
            key: value.key,
            kind,
            value: presentValue(change),
          };
        }),
      );
      cursor = id;
    }
    return entries.length > 0 ? follow() : cursor;
  }
  return { follow, end: follow };
}

function visitsPrinter({ db }: Runtime, network: string): Printer {
  return {
    async end() {
      for await (const trip of readTrips(db, { network })) {
        const made = visitsOf(trip).filter(({ skipped }) => !skipped);
        await printJsonLines(made.map(presentVisit));
      }
    },
  };
}

export const PRINTERS: Record<Printable, (runtime: Runtime, network: string) => Printer> = {
  windows: windowsPrinter,
  changes: changesPrinter,
  visits: visitsPrinter,
};
