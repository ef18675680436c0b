import type { DelayWindow } from '@linepulse/api/answers';
import { DAY, HOUR, isoTime } from '@linepulse/model';
import { useList, useSettings } from '../api/queries.ts';
import { DelayTrend } from '../charts/delay-trend.tsx';
import { formatTime } from '../format/time.ts';
import { useLive } from '../live/use-live.ts';
import { useLatestTime, useNetwork } from '../shell/network.ts';
import { setParameters, useParameters } from '../shell/urls.ts';
import { Alerts } from '../ui/alerts.tsx';
import { Card, Loaded, Loading, Page } from '../ui/page.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { LinesNow } from './lines-now.tsx';
import { NetworkFigures } from './network-figures.tsx';
import { Worst } from './worst.tsx';

const SPANS = [1, 3, 12, 24].map((value) => ({ value, label: `${value} h` }));
const SEVERITIES = ['info', 'warning', 'severe'];

export default function OverviewPage() {
  const { name, timeZone, latestTime } = useNetwork();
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
      <ActiveAlerts />
    </Page>
  );
}

function Trend() {
  const asked = Number(useParameters().get('hours'));
  const hours = SPANS.find(({ value }) => value === asked)?.value ?? 3;
  const moving = { from: isoTime(useLatestTime() - hours * HOUR) };
  const query = useList<DelayWindow>('windows', { dimension: 'network' }, { moving, variant: hours, refresh: 'often' });
  const { data: settings } = useSettings();
  return (
    <Card
      title="Delay trend"
      note="Of all running trips, as the feeds predicted."
      actions={
        <Segmented
          label="Span"
          options={SPANS}
          value={hours}
          onChange={(value) => setParameters({ hours: String(value) })}
        />
      }
    >
      <Loaded query={query}>
        {(windows) => (settings ? <DelayTrend windows={windows} stepSeconds={settings.windowSeconds} /> : <Loading />)}
      </Loaded>
    </Card>
  );
}

function ActiveAlerts() {
  const { alerts, connection } = useLive();
  const rank = (severity: string | null) => SEVERITIES.indexOf(severity?.toLowerCase() ?? '');
  const active = [...alerts.values()].sort((a, b) => rank(b.severity) - rank(a.severity));
  return (
    <Card title="Alerts" note="What the agency is telling riders now.">
      {active.length > 0 && <Alerts alerts={active} />}
      {active.length === 0 && (connection === 'open' ? <p>No alert is active.</p> : <Loading />)}
    </Card>
  );
}
