import { DAY, HOUR } from '@linepulse/model';
import { DateTime } from 'luxon';
import { type ChangeEvent, useState } from 'react';
import { useSettings } from '../api/queries.ts';
import { inZone } from '../format/time.ts';
import { useLatestTime, useNetwork } from '../shell/network.ts';
import { setParameters, useParameters } from '../shell/urls.ts';
import { Segmented } from '../ui/segmented.tsx';

/** In the small hours, most trips still belong to the day before. */
const NIGHT_SECONDS = 4 * HOUR;
const MOST_DAYS_BY_WINDOW = 2;
const MOST_DAYS_BY_HOUR = 14;
/** By default, only hourly figures are kept for longer. */
const WINDOWS_KEPT_DAYS = 29;

export const isoDate = (date: DateTime) => date.toFormat('yyyy-MM-dd');

/** The dates in the URL, both included. By default, the latest day of data. */
export function useDateRange() {
  const { timeZone } = useNetwork();
  const latest = useLatestTime();
  const parameters = useParameters();
  const windowSeconds = useSettings().data?.windowSeconds ?? HOUR;
  const dateIn = (name: string) => {
    const date = DateTime.fromFormat(parameters.get(name) ?? '', 'yyyy-MM-dd', { zone: timeZone });
    return date.isValid ? date : undefined;
  };
  const today = inZone(latest, timeZone).startOf('day');
  const ends = [
    dateIn('from') ?? dateIn('to') ?? inZone(latest - NIGHT_SECONDS, timeZone).startOf('day'),
    dateIn('to') ?? today,
  ] as const;
  const [first, last] = [DateTime.min(...ends), DateTime.max(...ends)];
  const end = last.plus({ days: 1 });
  const days = end.diff(first, 'days').days;
  const isFine = days <= MOST_DAYS_BY_WINDOW && today.diff(first, 'days').days < WINDOWS_KEPT_DAYS;
  return {
    today,
    /** For figures by service date. */
    dates: { from: isoDate(first), to: isoDate(last) },
    /** For figures by time, whose `to` is not included. */
    times: { from: isoDate(first), to: isoDate(end) },
    /** For links, so that the next page keeps the range. */
    chosen: { from: parameters.get('from'), to: parameters.get('to') },
    start: first.toSeconds(),
    end: Math.min(end.toSeconds(), latest),
    stepSeconds: isFine ? windowSeconds : days <= MOST_DAYS_BY_HOUR ? HOUR : DAY,
  };
}

export function DateRangePicker() {
  const { origin } = useNetwork();
  const { today, chosen } = useDateRange();
  const lastDays = (days: number) => isoDate(today.minus({ days: days - 1 }));
  const presets = [
    { label: origin === 'replay' ? 'Last day' : 'Today', value: null },
    { label: '7 days', value: lastDays(7) },
    { label: '30 days', value: lastDays(30) },
  ];
  return (
    <>
      <Segmented
        label="Dates"
        options={presets}
        value={chosen.to === null ? chosen.from : undefined}
        onChange={(from) => setParameters({ from, to: null, until: null })}
      />
      <span className="row muted dates">
        <DateField end="from" label="First day" /> to <DateField end="to" label="Last day" />
      </span>
    </>
  );
}

/** A year passes through 0002 and 0020 as it is typed, so a date counts only once it is in range. */
function DateField({ end, label }: { end: 'from' | 'to'; label: string }) {
  const { today, dates } = useDateRange();
  const [draft, setDraft] = useState<string | null>(null);
  function onChange({ target: { value, validity } }: ChangeEvent<HTMLInputElement>) {
    setDraft(validity.valid ? null : value);
    if (!validity.valid) return;
    const [from, to] = end === 'from' ? [value, dates.to] : [dates.from, value];
    setParameters({ from: from <= to ? from : value, to: from <= to ? to : value, until: null });
  }
  return (
    <input
      type="date"
      aria-label={label}
      required
      min="2000-01-01"
      max={isoDate(today)}
      value={draft ?? dates[end]}
      onChange={onChange}
      onBlur={() => setDraft(null)}
    />
  );
}
