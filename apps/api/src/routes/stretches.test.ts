import { serveApi } from '@linepulse/tools/testing/api';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { expect, it } from 'vitest';

const runtimes = useRuntimes();

it("cuts a line's shape at its stops, once for each stretch, and leaves out a line without one", async () => {
  // It goes round a block between A and B, and B lies beside the middle of a straight.
  const shape = [
    [25, 60],
    [25.01, 60],
    [25.01, 60.005],
    [25, 60.005],
    [25, 60.02],
  ];
  const runtime = await runtimes.open();
  const timetable = await timetableFrom({
    shapes: shape.map(([lon, lat], n) => ({
      shape_id: 's',
      shape_pt_lon: lon,
      shape_pt_lat: lat,
      shape_pt_sequence: n,
    })),
    trips: [
      { trip_id: 'whole', shape_id: 's', direction_id: 0 },
      { trip_id: 'short', shape_id: 's', direction_id: 0 },
      { trip_id: 'bare', route_id: 'r2' },
    ],
    calls: { whole: 'A 08:00, B 08:05, C 08:10', short: 'B 09:05, C 09:10', bare: 'A 08:00, C 08:10' },
  });
  await runtime.timetables.adopt('city', timetable);
  const api = await serveApi(runtime);

  const ofLine = { line: 'r1', direction: 0 };
  const stretches = [
    { ...ofLine, station: 'A', nextStation: 'B', path: [...shape.slice(0, 4), [25, 60.01]] },
    { ...ofLine, station: 'B', nextStation: 'C', path: [[25, 60.01], shape[4]] },
  ];
  expect(await api.list('stretches')).toEqual(stretches);
  expect(await api.list('stretches?line=r2')).toEqual([]);
  const { next } = (await (await api.fetch('stretches?limit=1')).json()) as { next: string };
  expect(await api.list(`stretches?cursor=${next}`)).toEqual(stretches.slice(1));
});
