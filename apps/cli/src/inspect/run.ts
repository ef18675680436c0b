import { InputError } from '@linepulse/base';
import { displayAddress, redactorFor } from '@linepulse/config';
import { openTimetable } from '@linepulse/fetcher';
import { presentAlert, presentTrip, presentVehicle, type Snapshot, TripIndex } from '@linepulse/model';
import { createLogger } from '@linepulse/telemetry';
import { print, printJsonLines } from '../output.ts';
import { counted } from '../words.ts';
import { openSnapshot } from './inspection.ts';
import { screenOf } from './screen.ts';
import { type SourceOptions, sourcesOf } from './sources.ts';

export async function runInspect(location: string, options: SourceOptions & { json?: boolean }): Promise<void> {
  const { feed, gtfs } = sourcesOf(location, options);
  const redact = redactorFor(gtfs ? [feed, gtfs] : [feed]);
  const log = createLogger({ redact });
  try {
    // The feed is opened first, so that a mistake in it shows before a long import.
    const inspectWith = await openSnapshot(feed);
    const timetable = gtfs && (await openTimetable(gtfs, log));
    const inspection = await inspectWith(timetable ? [timetable] : []);
    if (!options.json) return await print(screenOf(displayAddress(location), inspection, timetable, redact));
    await printJsonLines(rowsOf(inspection.snapshot));
    const leftOut = inspection.snapshot.rejects.length;
    if (leftOut > 0) log.warn(`Left out: ${counted(leftOut, 'entity', 'entities')}. Run without --json to see why.`);
  } catch (error) {
    // An error page may repeat the key that it was sent.
    throw error instanceof InputError ? new InputError(error.code, redact(error.message), error.advice) : error;
  }
}

function rowsOf({ time, trips, vehicles, alerts }: Snapshot): object[] {
  const index = new TripIndex();
  for (const trip of trips) index.set(trip);
  return [
    ...trips.map((trip) => presentTrip(trip, time)),
    ...vehicles.map((vehicle) => presentVehicle(vehicle, index.tripOf(vehicle))),
    ...alerts.map(presentAlert),
  ];
}
