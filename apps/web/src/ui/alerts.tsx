import type { Alert } from '@linepulse/api/answers';
import { ChevronDown, TriangleAlert } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { useList } from '../api/queries.ts';
import { asWords, formatCount } from '../format/quantities.ts';
import { entityKey } from '../live/live-network.ts';
import { useViewUrl } from '../shell/urls.ts';
import { LineBadge } from './line-badge.tsx';
import { Card } from './page.tsx';
import { Loaded } from './states.tsx';

const FIRST_SHOWN = 5;
const LINES_IN_SUMMARY = 2;
const MOST_LINES = 20;
const LONGEST_STAND_IN = 140;
const GRAVEST_LAST = ['INFO', 'WARNING', 'SEVERE'];

const gravityOf = ({ severity }: Alert) => GRAVEST_LAST.indexOf(severity ?? '');

export const gravestFirst = (alerts: Iterable<Alert>): Alert[] =>
  [...alerts].sort((a, b) => gravityOf(b) - gravityOf(a));

/** Agencies often publish the same words once for each line. */
function merged(alerts: readonly Alert[]): Alert[] {
  const byText = new Map<string, Alert>();
  for (const alert of alerts) {
    const text = JSON.stringify([alert.header, alert.description, alert.effect, alert.severity]);
    const same = byText.get(text);
    byText.set(text, same ? { ...same, selectors: [...same.selectors, ...alert.selectors] } : alert);
  }
  return [...byText.values()];
}

export function Alerts({ alerts: all }: { alerts: readonly Alert[] }) {
  const alerts = merged(all);
  const [showsAll, setShowsAll] = useState(false);
  return (
    <>
      <ul className="alerts">
        {alerts.slice(0, showsAll ? undefined : FIRST_SHOWN).map((alert) => (
          <AlertItem key={entityKey(alert.feed, alert.id)} alert={alert} />
        ))}
      </ul>
      {!showsAll && alerts.length > FIRST_SHOWN && (
        <button type="button" className="button" onClick={() => setShowsAll(true)}>
          Show all {formatCount(alerts.length)} alerts
        </button>
      )}
    </>
  );
}

function AlertItem({ alert: { header, description, effect, cause, url, selectors, severity } }: { alert: Alert }) {
  const urlOf = useViewUrl();
  const lines = [...new Set(selectors.flatMap(({ line }) => line ?? []))];
  const tags = [effect, cause].flatMap((code) => (code && !/^(unknown|other)/i.test(code) ? asWords(code) : []));
  const standIn =
    description && description.length > LONGEST_STAND_IN ? `${description.slice(0, LONGEST_STAND_IN)}…` : description;
  return (
    <li>
      <details>
        <summary>
          <TriangleAlert aria-hidden />
          <span dir="auto">
            {severity && !/^unknown/i.test(severity) && <strong>{asWords(severity)}: </strong>}
            {header ?? standIn ?? tags[0] ?? 'An alert without text'}
          </span>
          <span className="row lines">
            {lines.slice(0, LINES_IN_SUMMARY).map((id) => (
              <LineBadge key={id} id={id} />
            ))}
            {lines.length > LINES_IN_SUMMARY && <span className="muted">+{lines.length - LINES_IN_SUMMARY}</span>}
          </span>
          <ChevronDown aria-hidden />
        </summary>
        <div className="stack">
          <p className="muted" dir="auto">
            {description}
          </p>
          <div className="actions">
            {lines.slice(0, MOST_LINES).map((id) => (
              <Link key={id} href={urlOf('line', { id })}>
                <LineBadge id={id} />
              </Link>
            ))}
            {tags.length > 0 && <span className="tag">{tags.join(' · ')}</span>}
            {url && /^https?:\/\//i.test(url) && (
              <a href={url} target="_blank" rel="noreferrer">
                More from the agency
              </a>
            )}
          </div>
        </div>
      </details>
    </li>
  );
}

/** The alerts for a line, if it has any. */
export function AlertsCard({ line }: { line: string }) {
  return (
    <Loaded query={useList<Alert>('alerts', { line })} subject="Alerts" isQuiet>
      {(alerts) =>
        alerts.length > 0 && (
          <Card title="Alerts" note="Active now.">
            <Alerts alerts={alerts} />
          </Card>
        )
      }
    </Loaded>
  );
}
