import { groupBy } from '@linepulse/base';
import { X } from 'lucide-react';
import { Link } from 'wouter';
import { countOf } from '../../format/quantities.ts';
import { delayBand, NO_DELAY, VEHICLE_BANDS } from '../../format/scales.ts';
import { useLiveOutcome } from '../../live/use-live.ts';
import { setParameters, useViewUrl } from '../../shell/urls.ts';
import { Legend } from '../../ui/delay.tsx';
import { Loaded } from '../../ui/states.tsx';
import { useMapOptions } from '../options.ts';
import type { Marker } from '../vehicles/marker.ts';

/** The legend of the vehicles' colours, with how many have each. */
export function FleetSummary({ markers }: { markers: readonly Marker[] }) {
  const { shownLines } = useMapOptions();
  const urlOf = useViewUrl();
  const shown = markers.filter(({ vehicle: { line } }) => !shownLines || (line !== null && shownLines.has(line)));
  const byBand = groupBy(shown, ({ vehicle }) => delayBand(vehicle.delay));
  const bands = VEHICLE_BANDS.map((band) => ({ ...band, count: byBand.get(band)?.length ?? 0 }));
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
          <span className="muted">by live delay</span>
        )}
      </div>
      <div className="shares" aria-hidden>
        {bands.map(
          ({ label, color, count }) => count > 0 && <span key={label} style={{ flexGrow: count, background: color }} />,
        )}
      </div>
      <Legend items={bands} />
      {byBand.size === 1 && byBand.has(NO_DELAY) && (
        <p className="muted">
          No delay is known for these. <Link href={urlOf('feeds')}>See what the feeds lack</Link>
        </p>
      )}
    </div>
  );
}

export function LiveSummary() {
  const urlOf = useViewUrl();
  return (
    <Loaded query={useLiveOutcome()} subject="Vehicles">
      {({ vehicles }) => {
        const placed = [...vehicles.values()].filter(({ vehicle }) => vehicle.lat !== null);
        if (placed.length > 0) return <FleetSummary markers={placed} />;
        return (
          <p className="muted">
            No vehicle is reporting a position. The <Link href={urlOf('overview')}>overview</Link> does not need any.
          </p>
        );
      }}
    </Loaded>
  );
}
