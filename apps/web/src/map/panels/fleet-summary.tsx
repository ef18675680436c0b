import { X } from 'lucide-react';
import { Link } from 'wouter';
import { countOf, formatCount } from '../../format/quantities.ts';
import { type Band, DELAY_BANDS, delayBand, NO_DELAY } from '../../format/scales.ts';
import { useLive } from '../../live/use-live.ts';
import { setParameters, useViewUrl } from '../../shell/urls.ts';
import { Swatch } from '../../ui/delay.tsx';
import { useMapOptions } from '../options.ts';
import type { Marker } from '../vehicles/marker.ts';

const BANDS = [...DELAY_BANDS, NO_DELAY];

/** The legend of the vehicles' colours, with how many have each. */
export function FleetSummary({ markers }: { markers: readonly Marker[] }) {
  const { shownLines } = useMapOptions();
  const urlOf = useViewUrl();
  const shown = markers.filter(({ vehicle: { line } }) => !shownLines || (line !== null && shownLines.has(line)));
  const counts = new Map<Band, number>();
  for (const { vehicle } of shown) {
    const band = delayBand(vehicle.delay);
    counts.set(band, (counts.get(band) ?? 0) + 1);
  }
  return (
    <div className="stack fleet">
      <div className="row spread">
        <h2>{countOf(shown.length, 'vehicle')}</h2>
        {shownLines ? (
          <button
            type="button"
            className="tag row"
            onClick={() => setParameters({ line: null, mode: null, agency: null })}
          >
            Clear filter <X aria-hidden />
          </button>
        ) : (
          <span className="muted">by delay</span>
        )}
      </div>
      <div className="shares" aria-hidden>
        {BANDS.filter((band) => counts.has(band)).map((band) => (
          <span key={band.label} style={{ flexGrow: counts.get(band), background: band.color }} />
        ))}
      </div>
      <ul className="legend">
        {BANDS.map((band) => (
          <li key={band.label}>
            <Swatch color={band.color} />
            {band.label}
            <b>{formatCount(counts.get(band) ?? 0)}</b>
          </li>
        ))}
      </ul>
      {counts.size === 1 && counts.has(NO_DELAY) && (
        <p className="muted">
          No delay is known for these. <Link href={urlOf('feeds')}>See what the feeds lack</Link>
        </p>
      )}
    </div>
  );
}

export function LiveSummary() {
  const { vehicles, connection } = useLive();
  const urlOf = useViewUrl();
  const placed = [...vehicles.values()].filter(({ vehicle }) => vehicle.lat !== null);
  if (placed.length > 0) return <FleetSummary markers={placed} />;
  if (connection !== 'open') return <p className="muted">Waiting for vehicles…</p>;
  return (
    <p className="muted">
      No vehicle is reporting a position. The <Link href={urlOf('overview')}>overview</Link> does not need any.
    </p>
  );
}
