import { at, count, NONE, percent } from '@linepulse/base';
import { DAY, isoDate, localDate, serviceDayStart } from '@linepulse/model';
import type { History } from '../history.ts';
import type { Period } from '../period.ts';
import { compared, previousPeriod } from '../questions/compare.ts';
import { punctualityRows, type Standard } from '../questions/punctuality.ts';
import type { Facet, Selection } from '../questions/selection.ts';
import { COMPARED } from '../questions/shapes.ts';
import { html, STYLE } from './html.ts';
import { type Step, trendChart } from './trend.ts';

/** The page runs and fetches nothing. */
export const BOARD_POLICY = "default-src 'none'; style-src 'unsafe-inline'";

const RANKED_LINES = 5;
/** A line with fewer visits would be ranked by chance. */
const LEAST_VISITS = 20;
const LOW_COMPLETENESS = 0.8;

export interface Board {
  name: string;
  credit?: string | null;
  isSimulated?: boolean;
  period: Period;
  /** By default, the period before. */
  other: Period | undefined;
  only: Selection['only'];
  standard: Standard;
}

type Row = Awaited<ReturnType<typeof rowsBy>>[number];

function rowsBy(history: History, { period, only, standard }: Board, by: Facet[], other?: Period) {
  return compared((of) => punctualityRows(history, of, { by, only }, standard), COMPARED.punctuality, period, other);
}

function stepOf({ fromDate, toDate }: Period): Step {
  const days = (serviceDayStart(toDate, 'utc') - serviceDayStart(fromDate, 'utc')) / DAY + 1;
  return days === 1 ? 'hour' : days <= 62 ? 'day' : days <= 200 ? 'week' : 'month';
}

const spanOf = (from?: string, to?: string) => (from === to ? `${from}` : `${from} to ${to}`);

/** @param goodSign 1 where more is better, and -1 where less is */
function changeOf(change: number | null | undefined, goodSign: number) {
  if (change === null || change === undefined) return NONE;
  const points = Math.abs(100 * change).toFixed(1);
  if (Number(points) === 0) return 'no change';
  return html`<span class="${change * goodSign > 0 ? 'better' : 'worse'}">${change > 0 ? '+' : '−'}${points} points</span>`;
}

function headlineOf(total: Row) {
  const hasBefore = typeof total.onTimeShareBefore === 'number';
  const figures = [
    ['On time', total.onTimeShare, total.onTimeShareChange, 1],
    ['Late', total.lateShare, total.lateShareChange, -1],
    ['Early', total.earlyShare, total.earlyShareChange, -1],
    ['Completeness', total.completeness, total.completenessChange, 1],
  ] as const;
  const before = spanOf(total.comparedFrom, total.comparedTo);
  return html`<div class="figures">${figures.map(
    ([name, share, change, goodSign]) =>
      html`<div>${name}<b>${percent(share)}</b>${hasBefore && html`<small>${changeOf(change, goodSign)}</small>`}</div>`,
  )}</div>
  <p class="quiet">${hasBefore ? `Changes are in percentage points, against ${before}.` : `There are no figures for ${before} to compare with.`}
    The mean delay was ${count(Math.round(total.meanDelay ?? 0) + 0)} s.</p>
  ${(total.completeness ?? 1) < LOW_COMPLETENESS && html`<p class="notice">Only ${percent(total.completeness)} of the planned visits were observed, so these figures may not hold for the whole service.</p>`}`;
}

const linesTable = (title: string, rows: Row[]) =>
  rows.length > 0 &&
  html`<section><h2>${title}</h2><table>
    <tr><th>Line<th>On time<th>Change<th>Late<th>Visits<th>Completeness</tr>
    ${rows.map((row) => html`<tr><td>${row.lineName ?? row.line}<td>${percent(row.onTimeShare)}<td>${changeOf(row.onTimeShareChange, 1)}<td>${percent(row.lateShare)}<td>${count(row.observed)}<td>${percent(row.completeness)}</tr>`)}
  </table></section>`;

function rankingOf(lines: Row[]) {
  const ranked = lines
    .filter(({ line, observed }) => line !== null && (observed ?? 0) >= LEAST_VISITS)
    .sort((a, b) => (b.onTimeShare ?? 0) - (a.onTimeShare ?? 0) || String(a.line).localeCompare(String(b.line)));
  if (ranked.length <= RANKED_LINES) return linesTable('Lines', ranked);
  const size = Math.min(RANKED_LINES, Math.floor(ranked.length / 2));
  return [linesTable('Best lines', ranked.slice(0, size)), linesTable('Worst lines', ranked.slice(-size).reverse())];
}

function completenessOf(total: Row) {
  const { planned, tripsPlanned } = total;
  const parts = [
    ['Visits observed', total.observed, planned],
    ['Visits on cancelled trips', total.cancelled, planned],
    ['Stops skipped', total.skipped, planned],
    ['Visits neither seen nor announced', total.missed, planned],
    ['Trips cancelled', total.tripsCancelled, tripsPlanned],
    ['Trips never seen', total.tripsNeverSeen, tripsPlanned],
  ] as const;
  return html`<section><h2>Completeness</h2>
    <p>${count(planned)} visits on ${count(tripsPlanned)} trips were planned while the feed was being recorded.
      ${Boolean(total.unwatched) && `Another ${count(total.unwatched)} fell outside that time, and are not counted.`}
      ${Boolean(total.upcoming) && `${count(total.upcoming)} are still to come.`}</p>
    <table><tr><th><th>Number<th>Of those planned</tr>
    ${parts.map(([name, part, whole]) => html`<tr><td>${name}<td>${count(part)}<td>${percent(part !== null && whole ? part / whole : null)}</tr>`)}
    </table></section>`;
}

const methodOf = ({ earlySeconds, lateSeconds, stops }: Standard) => html`<section><h2>Method</h2>
  <p>A visit is one trip at one stop, timed from the operator's realtime feed and held to the timetable of its day. It is on
    time if it left from ${earlySeconds} s early to ${lateSeconds} s late. At the last stop the arrival counts, and cannot be early.
    ${stops === 'all' ? 'Every stop with a planned time counts.' : 'Where the timetable marks timepoints, only those count.'}</p>
  <p>Shares are of the visits observed. Cancelled trips, skipped stops and visits that were not seen are neither on time nor
    late: they lower completeness. A line is ranked if it has at least ${LEAST_VISITS} observed visits.</p></section>`;

/** One HTML file that needs no other, for the screen or for print. */
export async function boardReport(history: History, board: Board): Promise<string> {
  const { name, period, other = previousPeriod(period), only, standard } = board;
  const total = at(await rowsBy(history, board, [], other), 0);
  const step = stepOf(period);
  const filters = Object.entries(only).flatMap(([facet, values]) =>
    values ? `${facet === 'dayKind' ? 'kind of day' : facet} ${[...values].join(', ')}` : [],
  );
  const body =
    total.status === 'measured'
      ? html`${headlineOf(total)}
        <section><h2>Trend by ${step}</h2>${trendChart(await rowsBy(history, board, [step]), step)}</section>
        ${rankingOf(await rowsBy(history, board, ['line'], other))}`
      : html`<p class="notice">No visit could be judged in this period (${total.status.replaceAll('-', ' ')}).</p>`;
  const today = isoDate(localDate(history.now, history.timeZone));
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${BOARD_POLICY}">
<title>Punctuality of ${name}, ${spanOf(total.from, total.to)}</title>${STYLE}</head>
<body><main><h1>Punctuality of ${name}</h1>
<p class="quiet">${spanOf(total.from, total.to)} (${history.timeZone}), ${total.days} ${total.days === 1 ? 'day' : 'days'} with data.
  ${filters.length > 0 && `Only ${filters.join('; ')}.`}</p>
${board.isSimulated === true && html`<p class="notice">This network is simulated.</p>`}
${body}${total.planned !== null && completenessOf(total)}${methodOf(standard)}
<p class="quiet"><small>Made with Linepulse on ${today}. ${board.credit?.replaceAll('{year}', today.slice(0, 4)) ?? null}</small></p>
</main></body></html>
`.text;
}
