import { percent, range } from '@linepulse/base';
import { DateTime } from 'luxon';
import type { PunctualityRow } from '../questions/punctuality.ts';
import { html, type Markup } from './html.ts';

const [WIDTH, HEIGHT] = [760, 210];
const PLOT = { left: 48, right: WIDTH - 34, top: 28, bottom: HEIGHT - 24 };
const MAX_LABELS = 8;
const GRID_LINES = 4;

export type Step = 'hour' | 'day' | 'week' | 'month';

const SERIES = [
  { name: 'On time', figure: 'onTimeShare', colour: '#0b5cad', dashes: 'none' },
  { name: 'Completeness', figure: 'completeness', colour: '#7b8794', dashes: '5 4' },
] as const;

/** Places count in steps, so that a step without data is a gap. */
function placeOf(row: PunctualityRow, step: Step): { place: number; label: string } {
  if (step === 'hour') return { place: row.hour ?? 0, label: `${String(row.hour).padStart(2, '0')}:00` };
  const dateOf = (text: string | null) => DateTime.fromISO(text ?? '', { zone: 'utc', locale: 'en' });
  const date = dateOf(row[step]);
  const place = date.diff(dateOf(row.from).startOf(step), step).as(step);
  return { place, label: date.toFormat(step === 'month' ? 'LLL yyyy' : 'd LLL') };
}

/** @param rows at least one of them measured */
export function trendChart(rows: PunctualityRow[], step: Step): Markup {
  const points = rows
    .filter(({ onTimeShare }) => onTimeShare !== null)
    .map((row) => ({ row, ...placeOf(row, step) }))
    .sort((a, b) => a.place - b.place);
  const [first, last] = [points[0]?.place ?? 0, points.at(-1)?.place ?? 0];
  const least = Math.min(...points.flatMap(({ row }) => SERIES.map(({ figure }) => row[figure] ?? 1)));
  const floor = Math.min(0.8, Math.floor(least * 5) / 5);
  const x = (place: number) =>
    Math.round(PLOT.left + (last === first ? 0.5 : (place - first) / (last - first)) * (PLOT.right - PLOT.left));
  const y = (share: number) => Math.round(PLOT.bottom - ((share - floor) / (1 - floor)) * (PLOT.bottom - PLOT.top));

  const grid = range(GRID_LINES + 1).map((line) => {
    const share = floor + ((1 - floor) * line) / GRID_LINES;
    return html`<path d="M${PLOT.left} ${y(share)}H${PLOT.right}" stroke="#e3e8ec"/>
      <text x="${PLOT.left - 8}" y="${y(share) + 4}" text-anchor="end">${Math.round(100 * share)} %</text>`;
  });
  const labels = points
    .filter(({ place }) => (place - first) % Math.ceil((last - first + 1) / MAX_LABELS) === 0)
    .map(({ place, label }) => html`<text x="${x(place)}" y="${HEIGHT - 4}" text-anchor="middle">${label}</text>`);
  const curves = SERIES.map(({ name, figure, colour, dashes }, index) => {
    const path = points.map(
      ({ row, place }, at) => `${points[at - 1]?.place === place - 1 ? 'L' : 'M'}${x(place)} ${y(row[figure] ?? 0)}`,
    );
    const dots = points.map(
      ({ row, place, label }) =>
        html`<circle cx="${x(place)}" cy="${y(row[figure] ?? 0)}" r="2.5" fill="${colour}"><title>${label}: ${percent(row[figure])}</title></circle>`,
    );
    const key = PLOT.left + 110 * index;
    return html`<path d="M${key} 8h22${path}" fill="none" stroke="${colour}" stroke-width="2" stroke-dasharray="${dashes}"/>
      <text x="${key + 28}" y="12">${name}</text>${dots}`;
  });
  return html`<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="On time and completeness by ${step}">${grid}${labels}${curves}</svg>`;
}
