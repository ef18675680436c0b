import { type ChangeEvent, useState } from 'react';
import { useNetwork } from '../shell/network.ts';
import { setParameters } from '../shell/urls.ts';
import { Segmented } from '../ui/segmented.tsx';

import { isoDate, useDateRange } from './date-range.ts';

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
