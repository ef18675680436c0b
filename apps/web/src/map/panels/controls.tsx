import { SlidersHorizontal } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Filters } from './filters.tsx';
import { Layers } from './layers.tsx';

interface ControlsProps {
  head: ReactNode;
  summary: ReactNode;
  /** Area speeds are of the latest hours, so they have no place on a map of the past. */
  hasSpeeds?: boolean;
}

export function Controls({ head, summary, hasSpeeds = false }: ControlsProps) {
  const [isOpen, setIsOpen] = useState(() => matchMedia('(width >= 820px)').matches);
  return (
    <section className="panel controls" aria-label="Map controls">
      <div className="row spread">
        {head}
        <button
          type="button"
          className="icon-button"
          aria-label="Filters and layers"
          aria-expanded={isOpen}
          onClick={() => setIsOpen(!isOpen)}
        >
          <SlidersHorizontal aria-hidden />
        </button>
      </div>
      {summary}
      {isOpen && <Filters />}
      {isOpen && <Layers hasSpeeds={hasSpeeds} />}
    </section>
  );
}
