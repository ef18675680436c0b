import type { Feed, Network } from '@linepulse/api/answers';
import { TriangleAlert } from 'lucide-react';
import { Link } from 'wouter';
import { useFeeds } from '../api/queries.ts';
import { formatDuration } from '../format/quantities.ts';
import { formatRecentTime, formatTime, inZone } from '../format/time.ts';
import { LONGEST_LAG_SECONDS, lagOf } from '../live/data-clock.ts';
import type { LiveNetwork } from '../live/live-network.ts';
import { useLive } from '../live/use-live.ts';
import { useNetwork } from './network.ts';
import { useViewUrl } from './urls.ts';

interface Condition {
  label: string;
  tone: 'good' | 'warning' | 'bad' | 'neutral';
  warning?: string;
}

function conditionOf({ origin, timeZone }: Network, { connection, clock }: LiveNetwork, feeds?: Feed[]): Condition {
  const asOf = clock.latest === null ? '' : ` What you see is from ${formatTime(clock.latest, timeZone, 'full')}.`;
  if (connection === 'lost') {
    return { label: 'Reconnecting', tone: 'bad', warning: `The connection to Linepulse is lost. Trying again…${asOf}` };
  }
  if (connection === 'connecting' || !feeds) return { label: 'Connecting', tone: 'neutral' };
  const troubled = feeds.filter(({ state }) => state !== 'ok' && state !== 'starting');
  // A feed of alerts stays healthy through any silence, so it does not show that data is flowing.
  const isFlowing = feeds.some(({ state, tracked }) => state === 'ok' && tracked.trip + tracked.vehicle > 0);
  if (troubled.length > 0 && !isFlowing) {
    if (origin === 'replay') return { label: 'Ended', tone: 'neutral', warning: `The recording has ended.${asOf}` };
    return { label: 'Not live', tone: 'bad', warning: `No data is arriving.${asOf}` };
  }
  const lagSeconds = lagOf(clock.latest);
  if (origin === 'live' && lagSeconds >= LONGEST_LAG_SECONDS) {
    return {
      label: 'Behind',
      tone: 'warning',
      warning: `The newest data is ${formatDuration(lagSeconds)} old.${asOf}`,
    };
  }
  if (troubled.length > 0) {
    const warning = `No fresh data from ${troubled.map(({ id }) => `“${id}”`).join(', ')}, so some of this may be out of date.`;
    return { label: 'Partly live', tone: 'warning', warning };
  }
  if (clock.latest === null) return { label: 'Waiting for data', tone: 'neutral' };
  if (origin === 'replay') return { label: 'Recorded', tone: 'neutral' };
  return lagSeconds < LONGEST_LAG_SECONDS ? { label: 'Live', tone: 'good' } : { label: 'Catching up', tone: 'warning' };
}

interface StatusProps {
  view: string | undefined;
}

function useCondition(view: StatusProps['view']): Condition {
  const live = useLive();
  const condition = conditionOf(useNetwork(), live, useFeeds().data);
  return view === 'playback' && live.connection !== 'lost' ? { label: 'Not live', tone: 'neutral' } : condition;
}

/** Whether the data is live, and its time. */
export function Status({ view }: StatusProps) {
  const { label, tone } = useCondition(view);
  const { timeZone } = useNetwork();
  const { latest } = useLive().clock;
  return (
    <div className="status">
      <span className="state" data-tone={tone} role="status">
        {label}
      </span>
      {latest !== null && view !== 'playback' && (
        <span className="status-time" title={`The time of the newest data, in ${timeZone}`}>
          {formatRecentTime(latest, timeZone)} {inZone(latest, timeZone).offsetNameShort}
        </span>
      )}
    </div>
  );
}

export function StatusBanner({ view }: StatusProps) {
  const { warning } = useCondition(view);
  const { connection } = useLive();
  const urlOf = useViewUrl();
  if (!warning) return null;
  return (
    <p className="banner" role="alert">
      <TriangleAlert aria-hidden />
      <span>
        {warning} {connection === 'open' && view !== 'feeds' && <Link href={urlOf('feeds')}>See the feeds</Link>}
      </span>
    </p>
  );
}
