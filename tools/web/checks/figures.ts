import type { DelayWindow, Headways, Punctuality, RunningTime, TimeDistance } from '@linepulse/api/answers';
import type { Locator } from 'playwright-core';
import { expect, it } from 'vitest';
import { downloadCsv, PATIENTLY, regionOf, type Site, textIn } from './site.ts';

const DAY = 'from=2025-03-04&to=2025-03-04';
const UNITS: Record<string, number> = { '%': 0.01, s: 1, m: 60, h: 3_600, 'km/h': 1 / 3.6, '': 1 };

/** What a reader takes a figure's text for: a share, seconds, metres a second or a count. */
function numberOf(text: string): number | null {
  const parts = [...text.replaceAll(',', '').matchAll(/([\d.]+) ?(km\/h|[%smh]?)/g)];
  const size = parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNITS[unit] ?? 1), 0);
  return parts.length === 0 ? null : /^[−-]/.test(text.trim()) ? -size : size;
}

/** Matches what rounds to the value. */
const near = (value: number | null | undefined, within: number) =>
  value === null || value === undefined ? null : expect.closeTo(value, -Math.log10(2.02 * within));
const share = (value: number | null | undefined) => near(value, 0.01);
const seconds = (value: number | null | undefined) => near(value, 0.5);

async function figuresIn(place: Locator) {
  const pairs = await place
    .locator('dt')
    .evaluateAll((terms) => terms.map((term) => [term.textContent, term.nextElementSibling?.textContent]));
  return Object.fromEntries(pairs.map(([label, text]) => [label, numberOf(text ?? '')]));
}

/** Each row's id, from its link, and its figures by their headings. */
async function tableIn(place: Locator) {
  const headings = await place.locator('thead th').allTextContents();
  const rows = await place.locator('tbody tr').evaluateAll((all) =>
    all.map((row) => ({
      id: new URLSearchParams(row.querySelector('a')?.search).get('id'),
      cells: [...row.children].map((cell) => cell.textContent ?? ''),
    })),
  );
  return rows.map(({ id, cells }) => ({
    id,
    ...Object.fromEntries(cells.slice(1).map((text, index) => [headings[index + 1], numberOf(text)])),
  }));
}

const observedCells = (row: Punctuality | undefined) => ({
  'On time': share(row?.onTimeShare),
  Seen: share(row?.completeness),
  'Observed delay': seconds(row?.meanDelay),
});

const pick = <Row>(row: Row, ...names: (keyof Row)[]) => Object.fromEntries(names.map((name) => [name, row[name]]));
const observedFields = (row: Punctuality) =>
  pick(row, 'stops', 'onTimeShare', 'earlyShare', 'lateShare', 'meanDelay', 'completeness');

/** Holds each figure against the API and against its card's CSV. The data must be standing still. */
export function checkFigures(site: Site): void {
  const list = async <Row>(path: string): Promise<Row[]> => (await site.api(path)).data;

  async function expectHeadlines(page: ReturnType<Locator['page']>, dimension: string, id: string, stops: string) {
    const [row] = await list<Punctuality>(`punctuality?by=network&${dimension}=${id}&stops=${stops}&${DAY}`);
    const observed = regionOf(page, 'Observed punctuality');
    expect(row?.status).toBe('measured');
    expect(await observed.innerText()).toContain(stops === 'all' ? 'at every stop' : 'at timepoints');
    expect(await figuresIn(observed)).toEqual({
      'On time': share(row?.onTimeShare),
      Late: share(row?.lateShare),
      Early: share(row?.earlyShare),
      'Observed delay': seconds(row?.meanDelay),
      'Cancelled trips': row?.tripsCancelled,
    });
    expect(await downloadCsv(observed)).toMatchObject([row && observedFields(row)]);

    const windows = `windows?dimension=${dimension}&id=${id}&${DAY}`;
    const rows = [...(await list<DelayWindow>(`${windows}&step=all`)), ...(await list<DelayWindow>(windows))];
    const [whole] = rows;
    const live = regionOf(page, 'Live delay');
    expect(await figuresIn(live)).toEqual({
      Mean: seconds(whole?.mean),
      Median: seconds(whole?.p50),
      P90: seconds(whole?.p90),
      Samples: whole?.count,
    });
    expect(await downloadCsv(live)).toMatchObject(rows.map((one) => pick(one, 'start', 'count', 'mean', 'p90')));
  }

  it('gives the API’s figures on the overview, over the API’s latest hour', async () => {
    const page = await site.visit('overview?hours=1');
    const windows = await list<DelayWindow>('windows?dimension=network');
    const [day] = await list<Punctuality>('punctuality?by=network');
    expect(await figuresIn(page.locator('.figures'))).toEqual({
      Vehicles: (await list('vehicles')).length,
      'Trips running': (await list('trips?status=running')).length,
      'Live delay': seconds(windows.at(-1)?.mean),
      'Live P90': seconds(windows.at(-1)?.p90),
      'On time, 4 Mar 2025': share(day?.onTimeShare),
      'Cancelled now': (await list('trips?status=cancelled')).length,
    });
    expect(await downloadCsv(regionOf(page, 'Live delay over time'))).toEqual(
      windows.map((row) => pick(row, 'start', 'count', 'mean', 'p90', 'partial')),
    );
    for (const dimension of ['line', 'station']) {
      const card = regionOf(page, `Most delayed ${dimension}s`);
      const hour = await list<DelayWindow>(`windows?dimension=${dimension}&step=all`);
      const shown = await tableIn(card);
      const rows = shown.flatMap(({ id }) => hour.filter((row) => row.id === id));
      expect(rows.length).toBeGreaterThan(0);
      expect(shown).toEqual(
        rows.map(({ id, count, mean, p90 }) => ({
          id,
          Samples: count,
          'Live delay': seconds(mean),
          'Live P90': seconds(p90),
        })),
      );
      expect(await downloadCsv(card)).toMatchObject(rows.map((row) => pick(row, 'start', 'id', 'mean', 'p90')));
    }
  });

  it('names the two kinds of delay apart in the list of lines, and filters its CSV too', async () => {
    const page = await site.visit('lines');
    const card = regionOf(page, 'Punctuality by line');
    const observed = await list<Punctuality>(`punctuality?by=line&${DAY}`);
    const live = await list<DelayWindow>(`windows?dimension=line&step=all&${DAY}`);
    const liveOf = (line: string | null) => live.find(({ id }) => id === line);
    const [table, csv] = [await tableIn(card), await downloadCsv(card)];
    expect([table.length, csv.length, observed.length]).toEqual([5, 5, 5]);
    for (const row of observed) {
      const { mean, p90 } = liveOf(row.line) ?? {};
      expect(table.find(({ id }) => id === row.line)).toMatchObject({
        ...observedCells(row),
        Cancelled: row.tripsCancelled,
        'Live delay': seconds(mean),
        'Live P90': seconds(p90),
      });
      expect(csv.find(({ line }) => line === row.line)).toMatchObject({
        ...observedFields(row),
        liveMeanDelay: mean,
        liveP90Delay: p90,
      });
    }
    await page.getByRole('searchbox').fill(observed[0]?.lineName ?? '');
    await expect.poll(async () => (await tableIn(card)).length, PATIENTLY).toBeLessThan(5);
    expect((await downloadCsv(card)).map(({ line }) => line)).toEqual((await tableIn(card)).map(({ id }) => id));
  });

  it('gives the API’s figures on a line’s page, one direction at a time', async () => {
    const measured = (await list<Headways>('headways?by=line,direction')).find(({ count }) => count > 0);
    const { line = '', direction } = measured ?? {};
    const page = await site.visit(`line?id=${line}&direction=${direction}`);
    await expectHeadlines(page, 'line', line ?? '', 'timepoints');
    const filters = `line=${line}&direction=${direction}&${DAY}`;

    const heatMap = regionOf(page, 'Time lost by stretch and hour');
    const all = await list<RunningTime>(`running-times?by=hour&${filters}`);
    const cells = all.filter(({ lost }) => lost !== null);
    expect((await heatMap.locator('td[title]').allTextContents()).map(numberOf)).toEqual(
      cells.map(({ lost }) => near(lost ?? 0, 0.5)),
    );
    expect(await downloadCsv(heatMap)).toMatchObject(cells.map((row) => pick(row, 'station', 'hour', 'lost')));

    const headways = regionOf(page, 'Headways');
    expect(await figuresIn(headways)).toEqual({
      'Mean headway': seconds(measured?.meanHeadway),
      'Mean wait': seconds(measured?.meanWait),
      'Wait beyond the plan': seconds(measured?.excessWait),
      'Bunched (under 25%)': share(measured?.bunchedShare),
      'Gapped (over 150%)': share(measured?.gappedShare),
      Measured: measured?.count,
    });
    const hourly = (await list<Headways>(`headways?by=hour&${filters}`)).filter(({ count }) => count > 0);
    expect(await downloadCsv(headways)).toMatchObject(
      [measured, ...hourly].map((row) => row && pick(row, 'hour', 'count', 'meanHeadway')),
    );

    await page.getByRole('combobox', { name: 'Hour' }).selectOption('07:00');
    const trips = regionOf(page, 'Planned and observed trips');
    await textIn(trips).toContain('06:30 to 08:00');
    const diagram: TimeDistance = await site.api(
      `time-distance?line=${line}&direction=${direction}&from=2025-03-04T06:30&to=2025-03-04T08:00`,
    );
    await expect.poll(() => trips.locator('.trip').count(), PATIENTLY).toBe(diagram.trips.length);
    expect(await downloadCsv(trips)).toMatchObject(
      diagram.trips.flatMap(({ tripId, calls }) =>
        calls.map((call) => ({ tripId, plannedArrival: call.plannedArrival ?? '' })),
      ),
    );
  });

  it('gives the API’s figures on a station’s page', async () => {
    const stations = await list<Punctuality>('punctuality?by=station&stops=all');
    const station = stations.toSorted((a, b) => (b.observed ?? 0) - (a.observed ?? 0))[0]?.station ?? '';
    const page = await site.visit(`station?id=${station}`);
    await expectHeadlines(page, 'station', station, 'all');
    const rows = await list<Punctuality>(`punctuality?by=line&stops=all&station=${station}&${DAY}`);
    const card = regionOf(page, 'Lines');
    const table = await tableIn(card);
    expect(rows.map(({ line }) => table.find(({ id }) => id === line))).toMatchObject(rows.map(observedCells));
    expect(await downloadCsv(card)).toMatchObject(rows.map(observedFields));
  });
}
