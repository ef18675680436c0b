import { at } from '@linepulse/base';
import {
  DAY_KINDS,
  DEFAULT_STANDARD,
  FACETS,
  type Facet,
  type PunctualityRow,
  punctualityRows,
} from '@linepulse/history';
import { linesCalled, namesPeriod, withHistory } from '../history/open.ts';
import type { HistoryOptions } from '../history/options.ts';
import { usageError } from '../options.ts';
import { print, printJsonLines } from '../output.ts';
import { screenOf } from './screen.ts';

interface ReportOptions extends HistoryOptions {
  by?: string[];
  station?: string[];
  early?: number;
  late?: number;
  stops?: 'timepoints' | 'all';
  json?: boolean;
}

function facetsNamed(typed: string[]): Facet[] {
  const words = typed.flatMap((text) => text.split(/[\s,]+/)).filter(Boolean);
  const facets = words.flatMap((word) => {
    const name = word.toLowerCase().replace(/[-_]/g, '');
    const facet = FACETS.find((each) => each.toLowerCase() === name);
    if (facet || name === 'network') return facet ?? [];
    throw usageError(
      `--by does not know "${word}".`,
      'Give network, agency, line, direction, station, hour, day or day-kind.',
    );
  });
  return [...new Set(facets)];
}

const { compare } = new Intl.Collator('en', { numeric: true });

/** Line 2 comes before line 10, and stations in the order of their line. */
function placeOf(row: PunctualityRow, facet: Facet): string {
  if (facet === 'station') return `${row.order ?? ''} ${row.stationName} ${row.station}`;
  if (facet === 'line') return `${row.lineName ?? row.line} ${row.line}`;
  return String(facet === 'dayKind' && row.dayKind ? DAY_KINDS.indexOf(row.dayKind) : row[facet]);
}

export async function runReport(paths: string[], options: ReportOptions): Promise<void> {
  const by = facetsNamed(options.by ?? ['line']);
  const {
    early = DEFAULT_STANDARD.earlySeconds,
    late = DEFAULT_STANDARD.lateSeconds,
    stops = DEFAULT_STANDARD.stops,
  } = options;
  const standard = { earlySeconds: early, lateSeconds: late, stops };

  await withHistory(paths, options, async (history) => {
    const period =
      paths.length > 0 && !namesPeriod(options) ? await history.wholePeriod() : await history.period(options);
    if ((period.fromTime ?? period.toTime) !== null) {
      throw usageError('A report covers whole service days.', 'Give dates without times; --by hour splits a day.');
    }
    const only = {
      line: await linesCalled(history, period, options.line),
      station: options.station && new Set(options.station),
    };
    const rows = await punctualityRows(history, period, { by, only }, standard);
    rows.sort((a, b) => by.reduce((order, facet) => order || compare(placeOf(a, facet), placeOf(b, facet)), 0));
    if (options.json) return printJsonLines(rows);
    const total = at(by.length === 0 ? rows : await punctualityRows(history, period, { by: [], only }, standard), 0);
    await print(screenOf({ network: history.network, timeZone: history.timeZone, by, rows, total }));
  });
}
