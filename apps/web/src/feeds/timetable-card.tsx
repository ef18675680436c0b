import { formatCount, UNKNOWN } from '../format/quantities.ts';
import { formatDate, formatTime, secondsOf } from '../format/time.ts';
import { useNetwork } from '../shell/network.ts';
import { Card, Facts } from '../ui/page.tsx';
import { Findings } from './findings.tsx';

const STATES = {
  ready: { label: 'In use', tone: 'good' },
  importing: { label: 'Importing', tone: 'neutral' },
  none: { label: 'None', tone: 'neutral' },
  unfit: { label: 'Does not fit', tone: 'bad' },
  failed: { label: 'Failed', tone: 'bad' },
};

export function TimetableCard({ isAtFault }: { isAtFault: boolean }) {
  const { timetable, timeZone, agencies } = useNetwork();
  const { error, firstDate, lastDate, lastCheck } = timetable;
  const state = isAtFault && timetable.state === 'ready' ? 'unfit' : timetable.state;
  return (
    <Card
      title="Timetable"
      note={agencies.length > 3 ? `${agencies.length} agencies` : agencies.map(({ name }) => name).join(', ')}
      actions={
        <span className="state" data-tone={STATES[state].tone}>
          {STATES[state].label}
        </span>
      }
    >
      {state === 'none' && (
        <p className="notice">
          Names, routes and punctuality need the agency’s GTFS timetable. Give it with <code>--gtfs</code>, or as{' '}
          <code>gtfs</code> in the config.
        </p>
      )}
      {error && (
        <p className="notice" data-tone="bad">
          {error.message} {error.advice}
        </p>
      )}
      {timetable.id !== null && (
        <Facts
          facts={{
            'First day': firstDate ? formatDate(firstDate) : UNKNOWN,
            'Last day': lastDate ? formatDate(lastDate) : UNKNOWN,
            Trips: formatCount(timetable.trips),
            'Stop times': formatCount(timetable.stopTimes),
            'Time zone': timeZone,
            'Last checked': lastCheck ? formatTime(secondsOf(lastCheck), timeZone, 'dayAndMinute') : UNKNOWN,
          }}
        />
      )}
      <Findings findings={timetable.findings} />
    </Card>
  );
}
