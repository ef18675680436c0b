import { networkWith } from '@linepulse/tools/testing/departures';
import { clock } from '@linepulse/tools/testing/journeys';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { expect, it } from 'vitest';

const runtimes = useRuntimes();
const timetable = await timetableFrom({
  trips: ['out', 'back', 'again'].map((trip_id) => ({ trip_id, block_id: 'b1' })),
  calls: {
    out: 'A 08:00, B 08:04, C 08:08',
    back: 'C 08:13, B 08:17, A 08:21',
    again: 'A 08:30, B 08:34, C 08:38',
  },
});

it.each([
  { lateMinutes: 1, least: 0, most: 30 },
  { lateMinutes: 10, least: 5 * 60, most: 8 * 60 },
])(
  "takes the layover off a delay of $lateMinutes min, for the vehicle's next trip",
  async ({ lateMinutes, least, most }) => {
    const { accept, departures } = await networkWith(runtimes, timetable, { feeds: ['trips', 'gps'] });
    const left = clock('08:00') + 60 * lateMinutes;
    for (const time of [left + 60, left + 90]) {
      const vehicle = {
        id: 'v1',
        tripId: 'out',
        startDate: '20260105',
        time,
        lat: 60 + (time - left) / 24_000,
        lon: 25,
      };
      await accept({ time, vehicles: [vehicle] }, 'gps');
    }
    const [back] = await departures('stop=C');
    expect(back).toMatchObject({ tripId: 'back', status: 'predicted', source: 'position', feed: 'gps' });
    expect(back?.delay).toBeGreaterThanOrEqual(least);
    expect(back?.delay).toBeLessThanOrEqual(most);
    expect(await departures('stop=A')).toMatchObject([{ tripId: 'again', status: 'scheduled' }]);

    await accept({ time: left + 91, trips: [{ tripId: 'back', startDate: '20260105', delay: 45 }] }, 'trips');
    expect(await departures('stop=C')).toMatchObject([{ tripId: 'back', source: 'feed', delay: 45 }]);
  },
);
