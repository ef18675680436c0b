import { HOUR, MINUTE } from '@linepulse/model';
import { Coverage } from '@linepulse/observing';
import { createCity } from '@linepulse/simulator';
import { historyOf } from '@linepulse/tools/testing/figures';
import { Observer } from '@linepulse/tools/testing/observer';
import { timetableOfZip } from '@linepulse/tools/testing/timetables';
import { expect, it } from 'vitest';
import { headwayRows } from '../questions/headways.ts';
import { DEFAULT_STANDARD, punctualityRows } from '../questions/punctuality.ts';
import { lineDayOf } from './line-day.ts';
import { dayTripsSeen } from './seen-trips.ts';

const seed = Number(process.env.SEED ?? 1);
const NINE = Date.parse('2026-01-05T09:00:00+01:00') / 1000;

it(`gives the simulator's own figures for an hour seen in full (SEED=${seed})`, { timeout: 120_000 }, async () => {
  const city = createCity({ seed, lines: 5 });
  const timetable = await timetableOfZip(city.timetableZip(2026));
  const [from, to] = [NINE - HOUR, NINE + 2 * HOUR];
  const observer = new Observer(timetable);
  for (let time = from; time <= to; time += MINUTE) observer.poll(city.tripUpdates(time));

  const day = { date: '20260105', timeZone: city.timeZone, timetable };
  const dayTrips = observer.end().trips.flatMap((trip) => dayTripsSeen(trip, day));
  const selection = { by: [], only: { hour: new Set([9]) } };
  const lineDay = (line: string) =>
    lineDayOf(
      day,
      line,
      dayTrips.filter((dayTrip) => dayTrip.line === line),
      new Coverage([[from, to]]),
    );
  const history = await historyOf([...timetable.lines.keys()].map(lineDay), to);

  const truth = [...city.trueVisits(from, to)];
  const isAtNine = (time: number | null) => time !== null && time >= NINE && time < NINE + HOUR;
  const planned = truth.filter(
    (visit) => visit.isTimepoint && isAtNine(visit.isLast ? visit.plannedArrival : visit.plannedDeparture),
  );
  const served = planned.filter(({ outcome }) => outcome === 'served');
  const delays = served.map((visit) =>
    visit.isLast
      ? Math.max(0, (visit.actualArrival ?? 0) - visit.plannedArrival)
      : (visit.actualDeparture ?? 0) - visit.plannedDeparture,
  );
  expect(served.length).toBeGreaterThan(100);
  expect(await punctualityRows(...history, selection, DEFAULT_STANDARD)).toMatchObject([
    {
      planned: planned.length,
      observed: served.length,
      early: delays.filter((delay) => delay < -60).length,
      late: delays.filter((delay) => delay > 300).length,
      tripsNeverSeen: 0,
    },
  ]);
  const departures = truth.filter(({ actualDeparture }) => isAtNine(actualDeparture));
  expect(await headwayRows(...history, selection)).toMatchObject([{ count: departures.length }]);
});
