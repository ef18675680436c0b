import { folded } from '@linepulse/base';
import MiniSearch from 'minisearch';

/** In the order in which equally good matches come. */
export const KINDS = ['line', 'stop', 'vehicle'] as const;
export type Kind = (typeof KINDS)[number];

export interface Named {
  kind: Kind;
  id: string;
  name: string;
  /** A line's long name, or the line that a vehicle is on. */
  detail: string | null;
  code: string | null;
  lat: number | null;
  lon: number | null;
}

const KIND_WORDS = new Map<string, Kind>([
  ['line', 'line'],
  ['route', 'line'],
  ['stop', 'stop'],
  ['station', 'stop'],
  ['vehicle', 'vehicle'],
]);

/** Lower is better. */
const TIERS = { name: 0, otherName: 1, start: 2, words: 3, inside: 4 };

const wordsOf = (text: string | null): string[] => folded(text ?? '').match(/[\p{L}\p{N}]+/gu) ?? [];
const plain = (text: string | null) => wordsOf(text).join(' ');
const byName = new Intl.Collator('en', { numeric: true }).compare;

interface Entry {
  id: number;
  named: Named;
  name: string;
  /** Its code, or a line's long name. */
  otherName: string;
}

interface Hit {
  named: Named;
  tier: number;
}

export class NameIndex {
  readonly #entries: Entry[];
  readonly #words = new MiniSearch<Entry>({ fields: ['name', 'otherName'], tokenize: wordsOf });

  private constructor(all: readonly Named[]) {
    this.#entries = all.map((named, id) => ({
      id,
      named,
      name: plain(named.name),
      otherName: plain(named.kind === 'line' ? named.detail : named.code),
    }));
  }

  /** Built in turns, since a national timetable takes seconds. */
  static async of(all: readonly Named[]): Promise<NameIndex> {
    const index = new NameIndex(all);
    await index.#words.addAllAsync(index.#entries, { chunkSize: 1_000 });
    return index;
  }

  /** Those with a word that starts with each word of the text, or that hold the text within a word. */
  find(text: string, { isFuzzy = false } = {}): Hit[] {
    // A number that is one digit off is another stop, not a slip.
    const fuzzy = (word: string) => isFuzzy && !/\d/.test(word) && word.length > 3 && 0.25;
    const ids = new Set(this.#words.search(text, { combineWith: 'AND', prefix: true, fuzzy }).map(({ id }) => id));
    const looksInside = /^\D{2,}$/.test(text);
    const tierOf = ({ id, name, otherName }: Entry) => {
      if (!ids.has(id)) return looksInside && (name.includes(text) || otherName.includes(text)) ? TIERS.inside : null;
      if (name === text) return TIERS.name;
      if (otherName === text) return TIERS.otherName;
      return name.startsWith(text) ? TIERS.start : TIERS.words;
    };
    return this.#entries.flatMap((entry) => {
      const tier = tierOf(entry);
      return tier === null ? [] : { named: entry.named, tier };
    });
  }
}

/** Everything that matches, the exact name first. A slip of the keys is forgiven only where nothing else matches. */
export function search(indexes: readonly NameIndex[], typed: string): Named[] {
  const find = (text: string, isFuzzy = false) => indexes.flatMap((index) => index.find(text, { isFuzzy }));
  const [first = '', ...rest] = wordsOf(typed);
  const whole = find(plain(typed));
  // "Line 1" asks for the line called 1, but "Station Road" not for every stop on a road.
  const kind = KIND_WORDS.get(first);
  const ofKind = (kind ? find(rest.join(' ')) : []).filter(
    ({ named, tier }) => named.kind === kind && (whole.length === 0 || tier <= TIERS.otherName),
  );
  const hits = whole.length + ofKind.length > 0 ? [...whole, ...ofKind] : find(plain(typed), true);
  const kindOrder = ({ named }: Hit) => KINDS.indexOf(named.kind);
  hits.sort((a, b) => a.tier - b.tier || kindOrder(a) - kindOrder(b) || byName(a.named.name, b.named.name));
  return [...new Set(hits.map(({ named }) => named))];
}
