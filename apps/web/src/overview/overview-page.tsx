import type { DelayWindow } from '@linepulse/api/answers';
import { DAY, floorTo, HOUR, isoTime } from '@linepulse/model';
import { allOf } from '../api/outcome.ts';
import { useList, useSettings } from '../api/queries.ts';
import { DelayTrend } from '../charts/delay-trend.tsx';
import { formatTime } from '../format/time.ts';
import { COUNTS, LIVE_DELAY } from '../history/meanings.ts';
import { useLiveOutcome } from '../live/use-live.ts';
import { useLatestTime, useNetwork } from '../shell/network.ts';
import { useChoice } from '../shell/urls.ts';
import { Alerts, gravestFirst } from '../ui/alerts.tsx';
import { DataCard, fieldsOf } from '../ui/data-card.tsx';
import { Card, Page } from '../ui/page.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { Loaded } from '../ui/states.tsx';
import { LinesNow } from './lines-now.tsx';
import { NetworkFigures } from './network-figures.tsx';
import { Worst } from './worst.tsx';

const SPANS = [1, 3, 12, 24].map((value) => ({ value, label: `${value} h` }));

export default function OverviewPage() {
  const { name, origin, timeZone, latestTime } = useNetwork();
  const latest = useLatestTime();
  const moving = { from: isoTime(latest - DAY) };
  const lastDay = useList<DelayWindow>('windows', { dimension: 'network', step: 'all' }, { moving, refresh: 'often' });
  const hasNoDelays = latestTime !== null && lastDay.data?.length === 0;
  return (
    <Page title="Overview" note={latestTime ? `${name}, as of ${formatTime(latest, timeZone, 'dayAndMinute')}` : name}>
      <NetworkFigures />
      {hasNoDelays ? (
        <LinesNow />
      ) : (
        <>
          <Trend />
          <div className="columns">
            <Worst dimension="line" />
            <Worst dimension="station" />
          </div>
        </>
      )}
      {origin !== 'stored' && <ActiveAlerts />}
    </Page>
  );
}

function Trend() {
  const [hours, setHours] = useChoice('hours', SPANS, 3);
  const settings = useSettings();
  const windowSeconds = settings.data?.windowSeconds ?? HOUR;
  // The open window is part of the span, as it is of the API's latest hour.
  const moving = { from: isoTime(floorTo(useLatestTime(), windowSeconds) + windowSeconds - hours * HOUR) };
  const options = { moving, variant: hours, refresh: 'often', enabled: settings.isSuccess } as const;
  return (
    <DataCard
      title={`${LIVE_DELAY} over time`}
      counts={COUNTS.live}
      query={allOf(useList<DelayWindow>('windows', { dimension: 'network' }, options), settings)}
      csv={([windows]) => fieldsOf(windows, 'start', 'count', 'mean', 'p90', 'partial')}
      actions={<Segmented label="Span" options={SPANS} value={hours} onChange={setHours} />}
    >
      {([windows]) => <DelayTrend windows={windows} stepSeconds={windowSeconds} />}
    </DataCard>
  );
}

function ActiveAlerts() {
  return (
    <Card title="Alerts" note="What the agency is telling riders now.">
      <Loaded query={useLiveOutcome()}>
        {({ alerts }) =>
          alerts.size > 0 ? <Alerts alerts={gravestFirst(alerts.values())} /> : <p>The feeds hold no active alert.</p>
        }
      </Loaded>
    </Card>
  );
}
