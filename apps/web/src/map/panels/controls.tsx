import { SlidersHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLines } from '../../api/queries.ts';
import { fullLineName } from '../../format/names.ts';
import { asWords, byName } from '../../format/quantities.ts';
import { useNetwork } from '../../shell/network.ts';
import { setParameters, useChoice } from '../../shell/urls.ts';
import { useMapOptions } from '../options.ts';
import { Layers } from './layers.tsx';

interface ControlsProps {
  head: ReactNode;
  summary: ReactNode;
  hasSpeeds?: boolean;
}

export function Controls({ head, summary, hasSpeeds = false }: ControlsProps) {
  const hasRoom = matchMedia('(width >= 820px) and (height >= 500px)').matches;
  const [state, setState] = useChoice(
    'controls',
    [{ value: 'open' }, { value: 'closed' }],
    hasRoom ? 'open' : 'closed',
  );
  const isOpen = state === 'open';
  return (
    <section className="panel controls" aria-label="Map controls">
      <div className="row spread">
        {head}
        <button
          type="button"
          className="icon-button"
          aria-label="Filters and layers"
          aria-expanded={isOpen}
          onClick={() => setState(isOpen ? 'closed' : 'open')}
        >
          <SlidersHorizontal aria-hidden />
        </button>
      </div>
      {summary}
      {isOpen && (
        <div className="stack choices">
          <Filters />
          <Layers hasSpeeds={hasSpeeds} />
        </div>
      )}
    </section>
  );
}

function Filters() {
  const { agencies } = useNetwork();
  const { filters } = useMapOptions();
  const lines = [...useLines().values()].sort((a, b) => byName(a.name, b.name));
  const fitting = lines.filter(
    ({ mode, agency }) => (filters.mode ?? mode) === mode && (filters.agency ?? agency) === agency,
  );
  const modes = [...new Set(lines.map(({ mode }) => mode))].sort();
  if (lines.length === 0) return null;
  return (
    <div className="filters">
      {agencies.length > 1 && (
        <Filter
          name="agency"
          all="All agencies"
          options={agencies.flatMap(({ id, name }) => (id === null ? [] : [[id, name ?? id]]))}
        />
      )}
      {modes.length > 1 && <Filter name="mode" all="All modes" options={modes.map((mode) => [mode, asWords(mode)])} />}
      <Filter name="line" all="All lines" options={fitting.map((line) => [line.id, fullLineName(line)])} />
    </div>
  );
}

interface FilterProps {
  name: 'line' | 'mode' | 'agency';
  all: string;
  options: [value: string, label: string][];
}

function Filter({ name, all, options }: FilterProps) {
  return (
    <select
      aria-label={asWords(name)}
      value={useMapOptions().filters[name] ?? ''}
      // The line that was chosen may not be of the new mode or agency.
      onChange={({ target }) => setParameters({ line: null, [name]: target.value || null })}
    >
      <option value="">{all}</option>
      {options.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}
