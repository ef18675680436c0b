import { isAlias, isMap, isNode, isScalar, isSeq, type Scalar, type YAMLMap } from 'yaml';
import type { Environment } from './config.ts';
import { adviceOnUnknownKey, knownKey, type Shape } from './keys.ts';
import { configError, type KeyPath, type Mistake } from './mistakes.ts';
import type { Syntax } from './syntax.ts';
import { substitute } from './variables.ts';

const MAX_EXPANDED_NODES = 200_000;
const MAX_EXPANDED_CHARACTERS = 10_000_000;
const MAX_MERGE_DEPTH = 20;
const MAY_HOLD_SECRET =
  /^(networks\.[^.]*\.(gtfs|feeds\.[^.]*\.(url|headers|username|password))|server\.token|notify\.\d+\.(url|secret))\b/;

const placeOf = (path: KeyPath) => path.join('\0');
const isEmpty = (node: unknown) => node === null || (isScalar(node) && (node.value ?? '') === '');

/**
 * Walks the YAML beside the schema and gives plain data: keys in their proper spelling, aliases and variables filled
 * in, empty keys left out. It keeps what plain data loses, which is the line and the order of every key.
 */
export class Outline {
  readonly data: unknown;
  readonly mistakes: Mistake[] = [];
  readonly secrets = new Set<string>();
  private readonly lines = new Map<string, number>();
  private readonly orders = new Map<string, string[]>();
  private readonly faulted = new Set<string>();
  private nodes = 0;
  private characters = 0;

  constructor(
    private readonly file: string,
    private readonly syntax: Syntax,
    private readonly root: Shape,
    private readonly env: Environment,
  ) {
    this.data = this.read(syntax.root, root, []) ?? {};
  }

  /** An object would put the id `2` before `10` and `a`. */
  inOrder<Entry>(path: KeyPath, entries: Record<string, Entry>): [string, Entry][] {
    const ranks = new Map(this.orders.get(placeOf(path))?.map((key, rank) => [key, rank]));
    return Object.entries(entries).sort(([a], [b]) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0));
  }

  /** Notes a mistake, unless it follows from one already noted at this key or above it. */
  report(path: KeyPath, problem: string): undefined {
    const places = [path, ...path.map((_, index) => path.slice(0, -index - 1))].map(placeOf);
    if (places.some((place) => this.faulted.has(place))) return;
    this.faulted.add(placeOf(path));
    this.mistakes.push({ line: places.map((place) => this.lines.get(place)).find(Boolean) ?? 1, path, problem });
  }

  private follow(node: unknown): unknown {
    const target = isAlias(node) ? this.syntax.targets.get(node) : node;
    this.characters += isScalar(target) ? String(target.value).length : 0;
    if (++this.nodes > MAX_EXPANDED_NODES || this.characters > MAX_EXPANDED_CHARACTERS) throw this.tooLarge();
    return target;
  }

  private tooLarge() {
    const problem = 'is too large once its aliases are filled in. Use fewer aliases within aliases.';
    return configError(this.file, [{ line: 1, path: [], problem }]);
  }

  private read(written: unknown, shape: Shape, path: KeyPath): unknown {
    const node = this.follow(written);
    if (isEmpty(node)) {
      return isScalar(node) && node.anchor ? this.report(path, 'starts with &. Put it in single quotes.') : undefined;
    }
    if (shape.item) return this.readList(isSeq(node) ? node.items : [node], shape.item, path);
    if (isMap(node) && (shape.keys || shape.entry)) return this.readSection(node, shape, path);
    if (isScalar(node) && shape.takesValue) return this.readValue(node, path);
    if (shape.takesValue) return this.report(path, 'must be a single value. Quote it if it starts with { or [.');
    const [example = path.at(-1) === 'headers' ? 'Name' : 'some-id'] = shape.keys?.keys() ?? [];
    const found = isSeq(node) ? 'a list' : 'a single value';
    return this.report(
      path,
      `must hold keys, not ${found}. Write them as "${example}: …", with a space after the colon.`,
    );
  }

  private readList(items: unknown[], shape: Shape, path: KeyPath): unknown[] {
    return items.map((item, index) => {
      if (isNode(item)) this.lines.set(placeOf([...path, index]), this.syntax.lineOf(item));
      return this.read(item, shape, [...path, index]);
    });
  }

  private readValue(node: Scalar, path: KeyPath): string | undefined {
    const { text, used, unset, isMalformed } = substitute(String(node.value), this.env);
    const key = path.join('.');
    if (isMalformed) return this.report(path, `has a broken variable. Write \${NAME}, or $\${ for a literal \${.`);
    if (unset.length > 0 && key === 'server.token') return undefined;
    if (unset.length > 0) {
      const names = unset.join(' and ');
      return this.report(path, `needs the environment variable ${names}, which is unset or empty. Set it.`);
    }
    if (/^[“”‘’].*[“”‘’]$/.test(text)) return this.report(path, 'is in curly quotes. Use straight ones.');
    if (MAY_HOLD_SECRET.test(key)) for (const secret of used) this.secrets.add(secret);
    return text === '' ? undefined : text;
  }

  private readSection(node: YAMLMap, shape: Shape, path: KeyPath): Record<string, unknown> {
    const section = new Map<string, unknown>();
    // A network, feed or host with nothing under it is kept, so that the schema can say what it lacks.
    const whenEmpty = shape.entry?.keys ? {} : undefined;
    for (const { key, line, value } of this.entriesOf(node, shape, path).values()) {
      const at = [...path, key];
      const inner = shape.entry ?? shape.keys?.get(key);
      this.lines.set(placeOf(at), line);
      if (key === '__proto__') this.report(at, 'is a reserved word. Choose another name.');
      else if (inner) section.set(key, this.read(value, inner, at) ?? whenEmpty);
      else if (shape.keys) this.report(at, `is not a known key. ${adviceOnUnknownKey(key, shape.keys, this.root)}`);
    }
    this.orders.set(placeOf(path), [...section.keys()]);
    return Object.fromEntries([...section].filter(([, value]) => shape.entry || value !== undefined));
  }

  /** A section's own keys, then those that `<<` merges in, by their lower-case spelling. */
  private entriesOf(node: YAMLMap, shape: Shape, path: KeyPath, depth = 0) {
    if (depth > MAX_MERGE_DEPTH) throw this.tooLarge();
    const entries = new Map<string, { key: string; line: number; value: unknown }>();
    const merged: unknown[][] = [];
    for (const { key: keyNode, value } of node.items) {
      const typed = String(this.follow(keyNode));
      const key = (shape.keys && knownKey(typed, shape.keys)) ?? typed;
      const line = this.syntax.lineOf(isNode(keyNode) ? keyNode : node);
      const first = entries.get(key.toLowerCase());
      if (typed === '<<') merged.push(isSeq(value) ? value.items : [value]);
      else if (value === null) this.mistakes.push({ line, path, problem: 'has an entry with no colon and space.' });
      else if (!first) entries.set(key.toLowerCase(), { key, line, value });
      else {
        const problem = `repeats the key on line ${first.line} (letter case does not count). Rename or remove one.`;
        this.mistakes.push({ line, path: [...path, key], problem });
      }
    }
    for (const source of merged.flat().map((alias) => this.follow(alias))) {
      if (!isMap(source)) this.report(path, 'merges something other than keys. Write <<: *anchor.');
      const inherited = isMap(source) ? this.entriesOf(source, shape, path, depth + 1) : [];
      for (const [id, entry] of inherited) if (!entries.has(id)) entries.set(id, entry);
    }
    return entries;
  }
}
