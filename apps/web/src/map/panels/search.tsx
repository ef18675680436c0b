import { useCombobox } from 'downshift';
import { BusFront, MapPin, SearchIcon } from 'lucide-react';
import type { MapLibreMap } from 'maplibre-gl';
import { useRef, useState } from 'react';
import { setParameters } from '../../shell/urls.ts';
import { LineBadge } from '../../ui/line-badge.tsx';
import { frame } from '../camera.ts';
import { type Match, useMatches } from './use-matches.ts';

export function Search({ map }: { map: MapLibreMap | null }) {
  const [text, setText] = useState('');
  const input = useRef<HTMLInputElement>(null);
  const { matches, isSearching } = useMatches(text.trim());

  function choose({ kind, id, places }: Match) {
    setParameters({ vehicle: null, stop: null, line: null, mode: null, agency: null, [kind]: id });
    if (map) frame(map, places());
    setText('');
    // A phone's keyboard would cover what was found.
    if (matchMedia('(hover: none)').matches) input.current?.blur();
  }

  const { isOpen, highlightedIndex, getInputProps, getLabelProps, getMenuProps, getItemProps } = useCombobox({
    items: matches,
    inputValue: text,
    selectedItem: null,
    defaultHighlightedIndex: 0,
    itemToString: () => '',
    onStateChange({ type, selectedItem }) {
      const { InputKeyDownEscape, InputBlur } = useCombobox.stateChangeTypes;
      if (type === InputKeyDownEscape) setText('');
      else if (selectedItem && type !== InputBlur) choose(selectedItem);
    },
  });
  const showsMatches = isOpen && text.trim() !== '';

  return (
    <div className="search">
      <label {...getLabelProps()} htmlFor={getLabelProps().htmlFor}>
        <SearchIcon aria-hidden />
        <span className="visually-hidden">Search</span>
      </label>
      <input
        {...getInputProps({ ref: input, onChange: ({ currentTarget }) => setText(currentTarget.value) })}
        type="search"
        placeholder="Line, stop or vehicle"
      />
      <div className="matches" hidden={!showsMatches}>
        <ul {...getMenuProps()}>
          {matches.map((match, index) => (
            <li
              key={`${match.kind} ${match.id}`}
              className="row"
              data-active={index === highlightedIndex}
              {...getItemProps({ item: match, index })}
            >
              <MatchRow match={match} />
            </li>
          ))}
        </ul>
        {matches.length === 0 && <p className="muted">{isSearching ? 'Searching…' : 'Nothing matches.'}</p>}
      </div>
    </div>
  );
}

function MatchRow({ match: { kind, id, name, note } }: { match: Match }) {
  if (kind === 'line') {
    return (
      <>
        <LineBadge id={id} name={name} />
        {note !== name && <span className="truncated">{note}</span>}
      </>
    );
  }
  return (
    <>
      {kind === 'stop' ? <MapPin aria-hidden /> : <BusFront aria-hidden />}
      <span className="truncated">{name}</span>
      <span className="truncated muted">{note}</span>
    </>
  );
}
