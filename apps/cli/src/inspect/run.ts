import { displayUrl, redactorFor } from '@linepulse/config';
import { InputError, presentAlert, presentTrip, presentVehicle, type Snapshot, TripIndex } from '@linepulse/model';
import { print, printJsonLines } from '../output.ts';
import { openSnapshot } from './inspection.ts';
import { screenOf } from './screen.ts';
import { loadTimetable, type SourceOptions, sourcesOf } from './sources.ts';

export async function runInspect(location: string, options: SourceOptions & { json?: boolean }): Promise<void> {
  const { feed, gtfs } = sourcesOf(location, options);
  const redact = redactorFor(gtfs ? [feed, gtfs] : [feed]);
  try {
    // The feed is opened first, so that a mistake in it shows before a long import.
    const inspectWith = await openSnapshot(feed);
    const timetable = gtfs && (await loadTimetable(gtfs));
    const inspection = inspectWith(timetable ? [timetable] : []);
    if (options.json) await printJsonLines(rowsOf(inspection.snapshot));
    else await print(screenOf(displayUrl(location), inspection, timetable, redact));
  } catch (error) {
    // An error page may repeat the key that it was sent.
    throw error instanceof InputError ? new InputError(error.code, redact(error.message), error.advice) : error;
  }
}

function rowsOf({ trips, vehicles, alerts }: Snapshot): object[] {
  const index = new TripIndex();
  for (const trip of trips) index.set(trip);
  return [
    ...trips.map(presentTrip),
    ...vehicles.map((vehicle) => presentVehicle(vehicle, index.tripOf(vehicle))),
    ...alerts.map(presentAlert),
  ];
}
