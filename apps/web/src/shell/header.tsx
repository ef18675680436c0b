import { ChartLine, Clock, History, MapIcon, Moon, Route, Rss, Sun, TrendingUp } from 'lucide-react';
import { Link, useLocation } from 'wouter';
import { useNetworks } from '../api/queries.ts';
import { useNetwork } from './network.ts';
import { Status } from './status.tsx';
import { setTheme, useTheme } from './theme.ts';
import { useViewUrl, viewUrl } from './urls.ts';

const TABS = [
  { view: 'map', label: 'Map', Icon: MapIcon },
  { view: 'departures', label: 'Stops', Icon: Clock },
  { view: 'overview', label: 'Overview', Icon: ChartLine },
  { view: 'lines', label: 'Lines', Icon: Route },
  { view: 'trends', label: 'Trends', Icon: TrendingUp },
  { view: 'playback', label: 'Playback', Icon: History },
  { view: 'feeds', label: 'Feeds', Icon: Rss },
] as const;

const TAB_OF_VIEW = new Map([
  ['line', 'lines'],
  ['station', 'lines'],
  ['time-lost', 'trends'],
  ['accuracy', 'trends'],
]);

const LIVE_VIEWS = ['map', 'departures', 'feeds'];

const ORIGINS = {
  simulated: { label: 'Simulated', meaning: 'An invented city. Nothing here is real.' },
  replay: { label: 'Replay', meaning: 'Recorded data, played again.' },
  stored: { label: 'History', meaning: 'Stored history. No feed is being read.' },
};

export function Header({ view }: { view: string | undefined }) {
  const { origin } = useNetwork();
  const urlOf = useViewUrl();
  const current = TABS.find((tab) => tab.view === (TAB_OF_VIEW.get(view ?? '') ?? view));
  return (
    <header className="header">
      <Link href="/" className="brand" aria-label="Linepulse">
        <img src="/icon.svg" alt="" width={26} height={26} />
        <span>Linepulse</span>
      </Link>
      <NetworkSwitcher view={current?.view ?? 'overview'} />
      {origin !== 'live' && (
        <span className="tag origin" title={ORIGINS[origin].meaning}>
          {ORIGINS[origin].label}
        </span>
      )}
      <nav aria-label="Views">
        {TABS.filter((tab) => origin !== 'stored' || !LIVE_VIEWS.includes(tab.view)).map((tab) => (
          <Link key={tab.view} href={urlOf(tab.view)} aria-current={tab === current ? 'page' : undefined}>
            <tab.Icon aria-hidden />
            {tab.label}
          </Link>
        ))}
      </nav>
      <Status view={view} />
      <ThemeButton />
    </header>
  );
}

function NetworkSwitcher({ view }: { view: (typeof TABS)[number]['view'] }) {
  const { id, name } = useNetwork();
  const { data: networks = [] } = useNetworks();
  const [, navigate] = useLocation();
  if (networks.length < 2) return <span className="network-name">{name}</span>;
  return (
    <select
      className="network-name"
      aria-label="Network"
      value={id}
      onChange={({ target }) => navigate(viewUrl(target.value, view))}
    >
      {networks.map((network) => (
        <option key={network.id} value={network.id}>
          {network.name}
        </option>
      ))}
    </select>
  );
}

function ThemeButton() {
  const other = useTheme() === 'dark' ? 'light' : 'dark';
  return (
    <button type="button" className="icon-button" aria-label={`Use the ${other} theme`} onClick={() => setTheme(other)}>
      {other === 'dark' ? <Moon aria-hidden /> : <Sun aria-hidden />}
    </button>
  );
}
