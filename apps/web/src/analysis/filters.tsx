import './analysis.css';
import { range } from '@linepulse/base';
import { FileText } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { networkUrl } from '../api/client.ts';
import { useLines } from '../api/queries.ts';
import { fullLineName } from '../format/names.ts';
import { byName } from '../format/quantities.ts';
import { formatHour } from '../format/time.ts';
import { useDateRange } from '../history/date-range.ts';
import { DateRangePicker } from '../history/date-range-picker.tsx';
import { useNetwork } from '../shell/network.ts';
import { setParameters, useParameters, useViewUrl } from '../shell/urls.ts';
import { CopyLink } from '../ui/copy-link.tsx';
import { Page } from '../ui/page.tsx';

const DEFAULT_DAYS = 7;
const LAST_HOUR = 23;

const SECTIONS = { trends: 'Trends', 'time-lost': 'Time lost', accuracy: 'Predictions' } as const;

const DAY_KINDS: Option[] = [
  ['weekday', 'Weekdays'],
  ['saturday', 'Saturdays'],
  ['sunday', 'Sundays'],
  ['holiday', 'Holidays'],
];

/** The dates and filters in the URL, under the names that the API has for them too. */
export function useFilters() {
  const parameters = useParameters();
  const [, first, last] = /^(\d\d?)-(\d\d?)$/.exec(parameters.get('hour') ?? '') ?? [];
  const isRange = Number(first) <= Number(last) && Number(last) <= LAST_HOUR;
  return {
    ...useDateRange(DEFAULT_DAYS).dates,
    line: parameters.get('line') || null,
    hour: isRange ? `${Number(first)}-${Number(last)}` : null,
    dayKind: DAY_KINDS.find(([kind]) => kind === parameters.get('dayKind'))?.[0] ?? null,
  };
}

interface AnalysisPageProps {
  view: keyof typeof SECTIONS;
  note: string;
  children: ReactNode;
}

/** The pages that look back share their dates and filters, so that a question can be followed from one to the next. */
export function AnalysisPage({ view, note, children }: AnalysisPageProps) {
  const { id } = useNetwork();
  const urlOf = useViewUrl();
  const filters = useFilters();
  return (
    <Page title={SECTIONS[view]} note={note} actions={<DateRangePicker defaultDays={DEFAULT_DAYS} />}>
      <nav className="sections" aria-label="Analysis">
        {(Object.keys(SECTIONS) as (typeof view)[]).map((section) => (
          <Link key={section} href={urlOf(section, filters)} aria-current={section === view ? 'page' : undefined}>
            {SECTIONS[section]}
          </Link>
        ))}
      </nav>
      <div className="actions">
        <Filters />
        <div className="actions sharing">
          <CopyLink />
          <a className="button" href={networkUrl(id, 'report', filters)} target="_blank" rel="noreferrer">
            <FileText aria-hidden /> Board report
          </a>
        </div>
      </div>
      {children}
    </Page>
  );
}

function Filters() {
  const { line, hour, dayKind } = useFilters();
  const lines = useLines();
  const named = [...lines.values()]
    .sort((a, b) => byName(a.name, b.name))
    .map((each): Option => [each.id, fullLineName(each)]);
  const unnamed: Option[] = line === null || lines.has(line) ? [] : [[line, line]];
  const [first = 0, last = LAST_HOUR] = hour?.split('-').map(Number) ?? [];
  const setHours = (from: number, to: number) =>
    setParameters({ hour: from === 0 && to === LAST_HOUR ? null : `${from}-${to}` });
  const hours = range(LAST_HOUR + 1);
  return (
    <>
      <Select
        label="Line"
        value={line ?? ''}
        options={[['', 'All lines'], ...unnamed, ...named]}
        onChange={(id) => setParameters({ line: id || null, stretch: null })}
      />
      <Select
        label="Kind of day"
        value={dayKind ?? ''}
        options={[['', 'All days'], ...DAY_KINDS]}
        onChange={(kind) => setParameters({ dayKind: kind || null })}
      />
      <Select
        label="From hour"
        value={String(first)}
        options={hours.map((each) => [String(each), `From ${formatHour(each)}`])}
        onChange={(from) => setHours(Number(from), Math.max(Number(from), last))}
      />
      <Select
        label="Until hour"
        value={String(last)}
        options={hours.map((each) => [String(each), `Until ${formatHour(each + 1)}`])}
        onChange={(to) => setHours(Math.min(first, Number(to)), Number(to))}
      />
    </>
  );
}

type Option = [value: string, label: string];

interface SelectProps {
  label: string;
  value: string;
  options: Option[];
  onChange(value: string): void;
}

function Select({ label, value, options, onChange }: SelectProps) {
  return (
    <select className="filter" aria-label={label} value={value} onChange={({ target }) => onChange(target.value)}>
      {options.map(([id, text]) => (
        <option key={id} value={id}>
          {text}
        </option>
      ))}
    </select>
  );
}
