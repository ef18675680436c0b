import './date-range-picker.css';
import { type CalendarDate, parseDate } from '@internationalized/date';
import { CalendarDays, ChevronLeft, ChevronRight } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import * as Aria from 'react-aria-components';
import { useNetwork } from '../shell/network.ts';
import { setParameters } from '../shell/urls.ts';
import { Segmented } from '../ui/segmented.tsx';
import { isoDate, useDateRange } from './date-range.ts';

const EARLIEST = parseDate('2000-01-01');

type Dates = { from: string; to: string };
type Range = { start: CalendarDate; end: CalendarDate };

const choose = (dates: Dates) => setParameters({ ...dates, until: null });

/** Give `useDateRange` the same `defaultDays`. */
export function DateRangePicker({ defaultDays = 1 }: { defaultDays?: number }) {
  const { origin, latestTime } = useNetwork();
  const { today, dates, chosen, lastDays } = useDateRange(defaultDays);
  const { from, to } = dates;

  // With both ends in it, a link shows the same days whenever it is opened.
  const isLoose = latestTime !== null && (chosen.from !== from || chosen.to !== to);
  useEffect(() => {
    if (isLoose) setParameters({ from, to }, { replace: true });
  }, [isLoose, from, to]);

  const presets = [
    { label: origin === 'replay' || origin === 'stored' ? 'Last day' : 'Today', value: 1 },
    { label: '7 days', value: 7 },
    { label: '30 days', value: 30 },
  ];
  return (
    <>
      <Segmented
        label="Latest days"
        options={presets}
        value={presets.find(({ value }) => lastDays(value).from === from && lastDays(value).to === to)?.value}
        onChange={(days) => choose(lastDays(days))}
      />
      <Fields dates={dates} latest={parseDate(isoDate(today))} />
    </>
  );
}

/** Typing passes through dates that nobody means, so it counts only on Enter, or on leaving the fields. */
function Fields({ dates, latest }: { dates: Dates; latest: CalendarDate }) {
  const shown = `${dates.from} ${dates.to}`;
  const [draft, setDraft] = useState<{ over: string; range: Range | null; isRefused?: boolean }>();
  if (draft && draft.over !== shown) setDraft(undefined);
  // Leaving a field can change it and end the typing in one event.
  const typed = useRef<Range | null>(null);
  const [isOpen, setIsOpen] = useState(false);

  function commit() {
    const range = typed.current;
    if (!range) return;
    const { start, end } = range;
    const isSound = EARLIEST.compare(start) <= 0 && start.compare(end) <= 0;
    setDraft(isSound ? undefined : { over: shown, range, isRefused: true });
    typed.current = null;
    if (isSound) choose({ from: String(start), to: String(end) });
  }

  return (
    <Aria.DateRangePicker
      className="dates"
      aria-label="Dates"
      value={draft ? draft.range : { start: parseDate(dates.from), end: parseDate(dates.to) }}
      isInvalid={draft?.isRefused ?? false}
      shouldForceLeadingZeros
      isOpen={isOpen}
      onOpenChange={setIsOpen}
      onChange={(range) => {
        typed.current = range;
        setDraft({ over: shown, range });
        if (isOpen) commit();
      }}
      onBlur={commit}
    >
      <Aria.Group onKeyDownCapture={({ key }) => key === 'Enter' && commit()}>
        <Aria.DateInput slot="start">{(segment) => <Aria.DateSegment segment={segment} />}</Aria.DateInput>
        <span className="muted">to</span>
        <Aria.DateInput slot="end">{(segment) => <Aria.DateSegment segment={segment} />}</Aria.DateInput>
        <Aria.Button className="icon-button">
          <CalendarDays aria-hidden />
        </Aria.Button>
      </Aria.Group>
      <Aria.FieldError>The first day must be in 2000 or later, and not after the last.</Aria.FieldError>
      <Aria.Popover className="calendar" placement="bottom end">
        <Aria.Dialog>
          <Aria.RangeCalendar minValue={EARLIEST} maxValue={latest}>
            <div className="row spread">
              <Aria.Button slot="previous" className="icon-button">
                <ChevronLeft aria-hidden />
              </Aria.Button>
              <Aria.Heading />
              <Aria.Button slot="next" className="icon-button">
                <ChevronRight aria-hidden />
              </Aria.Button>
            </div>
            <Aria.CalendarGrid>{(date) => <Aria.CalendarCell date={date} />}</Aria.CalendarGrid>
          </Aria.RangeCalendar>
        </Aria.Dialog>
      </Aria.Popover>
    </Aria.DateRangePicker>
  );
}
