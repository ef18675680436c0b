import type { Search as Found } from '@linepulse/api/answers';
import { useCombobox } from 'downshift';
import { BusFront, MapPin, SearchIcon } from 'lucide-react';
import type { MapLibreMap } from 'maplibre-gl';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { useAnswer } from '../../api/queries.ts';
import { codeBeside } from '../../format/names.ts';
import { countOf, formatCount } from '../../format/quantities.ts';
import { setParameters } from '../../shell/urls.ts';
import { LineBadge } from '../../ui/line-badge.tsx';
import { Loaded } from '../../ui/states.tsx';
import { frame } from '../camera.ts';
import { NOTHING_CHOSEN } from '../options.ts';

type Match = Found['matches'][number];

const FIRST_SHOWN = 100;
const MOST_SHOWN = 50_000;
const LONGEST_TEXT = 200;
/** The last option, where there are more matches than are shown. */
const MORE = 'more';

export function Search({ map }: { map: MapLibreMap | null }) {
  const [{ text, limit, takesFirst }, setAsked] = useState({ text: '', limit: FIRST_SHOWN, takesFirst: false });
  const setText = (typed: string) => setAsked({ text: typed, limit: FIRST_SHOWN, takesFirst: false });
  const input = useRef<HTMLInputElement>(null);
  const q = text.trim();
  const query = useAnswer<Found>('search', { q, limit }, { enabled: q !== '', keepsPrevious: true });
  const { count = 0, matches = [] } = (q && query.data) || {};
  const items = count > matches.length ? ([...matches, MORE] as const) : matches;
  const isCurrent = query.data !== undefined && !query.isPlaceholderData;

  function choose(match: Match) {
    setParameters({ ...NOTHING_CHOSEN, line: null, mode: null, agency: null, [match.kind]: match.id });
    if (map) frame(map, [match]);
    setText('');
    // A phone's keyboard would cover what was found.
    if (matchMedia('(hover: none)').matches) input.current?.blur();
  }

  // Enter may come before the answer to the last key, and must not take a match of the text before.
  const chooseFirst = useEffectEvent(() => matches[0] && choose(matches[0]));
  useEffect(() => {
    if (takesFirst && isCurrent) chooseFirst();
  }, [takesFirst, isCurrent]);

  const { isOpen, highlightedIndex, getInputProps, getLabelProps, getMenuProps, getItemProps } = useCombobox({
    items: [...items],
    inputValue: text,
    selectedItem: null,
    defaultHighlightedIndex: 0,
    itemToString: () => '',
    stateReducer: ({ highlightedIndex }, { changes }) =>
      changes.selectedItem === MORE ? { ...changes, isOpen: true, highlightedIndex } : changes,
    onStateChange({ type, selectedItem }) {
      const { InputKeyDownEscape, InputKeyDownEnter, InputBlur } = useCombobox.stateChangeTypes;
      if (type === InputKeyDownEscape) setText('');
      else if (type === InputKeyDownEnter && !isCurrent) setAsked({ text, limit, takesFirst: true });
      else if (type === InputBlur || !selectedItem) return;
      else if (selectedItem === MORE) setAsked({ text, limit: Math.min(limit * 10, MOST_SHOWN), takesFirst: false });
      else choose(selectedItem);
    },
  });

  return (
    <div className="search">
      <label {...getLabelProps()} htmlFor={getLabelProps().htmlFor}>
        <SearchIcon aria-hidden />
        <span className="visually-hidden">Search</span>
      </label>
      <input
        {...getInputProps({ ref: input, onChange: ({ currentTarget }) => setText(currentTarget.value) })}
        type="search"
        maxLength={LONGEST_TEXT}
        placeholder="Line, stop or vehicle"
      />
      <div className="matches" hidden={!(isOpen || takesFirst) || q === ''}>
        <div aria-live="polite">
          {q !== '' && (
            <Loaded query={query} subject="Matches">
              {() => (
                <p className="muted">
                  {isCurrent ? (count > 0 ? countOf(count, 'result') : 'Nothing matches.') : 'Searching…'}
                </p>
              )}
            </Loaded>
          )}
        </div>
        <ul {...getMenuProps()}>
          {items.map((item, index) => (
            <li
              key={item === MORE ? item : `${item.kind} ${item.id}`}
              className="row"
              data-active={index === highlightedIndex}
              {...getItemProps({ item, index })}
            >
              {item === MORE ? `Show more of ${formatCount(count)}` : <MatchRow match={item} />}
            </li>
          ))}
        </ul>
      </div>
    </div>
  );
}

function MatchRow({ match: { kind, id, name, detail, code } }: { match: Match }) {
  if (kind === 'line') {
    return (
      <>
        <LineBadge id={id} name={name} />
        {detail !== name && <span dir="auto">{detail}</span>}
      </>
    );
  }
  return (
    <>
      {kind === 'stop' ? <MapPin aria-hidden /> : <BusFront aria-hidden />}
      <span dir="auto">{kind === 'stop' ? name : `Vehicle ${name}`}</span>
      <span className="muted">{kind === 'stop' ? codeBeside(name, code) : detail && `on ${detail}`}</span>
    </>
  );
}
