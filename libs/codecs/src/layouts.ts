import { getOrCreate, type Shape } from '@linepulse/base';
import { compile, type Field, type FieldList, field } from '@linepulse/model';
import { CellReader, CellWriter } from './cells.ts';
import type { Codec } from './codec.ts';
import { type Layout, PackedList } from './packed-list.ts';

// Writers and readers of cells, written out from field lists so that each object is read as one literal.

const mapValues = <From, To>(record: Record<string, From>, map: (value: From) => To) =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value)]));

export function shapeOf({ type, traits }: Field): Shape {
  if ('item' in type) return [type.is, shapeOf(type.item)];
  if (type.is === 'union') return ['union', mapValues(type.cases, (list) => mapValues(list, shapeOf)), type.tag];
  if (type.is !== 'object') return 0;
  return traits.isNullable ? ['orNull', mapValues(type.fields, shapeOf)] : mapValues(type.fields, shapeOf);
}

function writerOf(root: Field): (cells: CellWriter, value: unknown) => void {
  const layouts: Layout<unknown>[] = [];
  const writeAll = (list: FieldList, value: string) =>
    Object.entries(list).reduce((source, [name, of]) => source + write(of, `${value}.${name}`), '');

  function write({ type, traits }: Field, value: string): string {
    const item = `${value.replaceAll('.', '_')}_item`;
    // An earlier release stored some objects whole, and those lack any list that has been added since.
    if (type.is === 'list')
      return `cells.put(${value}?.length ?? 0); for (const ${item} of ${value} ?? []) {${write(type.item, item)}}`;
    if (type.is === 'packed')
      return `PackedList.write(cells, ${value}, layouts[${layouts.push(layoutOf(type.item)) - 1}]);`;
    if (type.is === 'union') {
      const cases = Object.entries(type.cases).map(([name, list]) => `case '${name}': ${writeAll(list, value)} break;`);
      return `cells.put(${value}.${type.tag}); switch (${value}.${type.tag}) {${cases.join('')}}`;
    }
    if (type.is !== 'object') return `cells.${type.is === 'id' ? 'putId' : 'put'}(${value});`;
    const members = writeAll(type.fields, value);
    return traits.isNullable ? `cells.put(${value} !== null); if (${value}) {${members}}` : members;
  }
  return compile(`(cells, value) => {${write(root, 'value')}}`, { PackedList, layouts });
}

const whenAbsent = ({ type, traits }: Field) =>
  traits.isOptional
    ? 'undefined'
    : 'item' in type
      ? '[]'
      : type.is === 'boolean' && !traits.isNullable
        ? 'false'
        : 'null';

/** Reads what was stored in any shape as today's field. No stored name becomes code. */
function readerOf(shape: Shape, root: Field | undefined): (cells: CellReader) => unknown {
  const readers: unknown[] = [];
  const variables = ['tag'];

  function readAll(stored: Record<string, Shape>, list: FieldList, taken = new Map<string, string>()): string {
    const steps = Object.entries(stored).map(([name, of]) => {
      taken.set(name, `v${variables.push(`v${variables.length}`) - 1}`);
      return `${taken.get(name)} = ${read(of, list[name])}`;
    });
    const members = Object.entries(list).map(([name, of]) => `${name}: ${taken.get(name) ?? whenAbsent(of)}`);
    return `(${[...steps, `{${members}}`]})`;
  }

  function read(stored: Shape, today: Field | undefined): string {
    if (stored === 0) return 'cells.take()';
    const type = today?.type ?? field.text.type;
    const fields = type.is === 'object' ? type.fields : {};
    if (!Array.isArray(stored)) return readAll(stored, fields);
    if (stored[0] === 'orNull') return `(cells.take() ? ${read(stored[1], today)} : null)`;
    if (stored[0] === 'union') {
      const cases = Object.entries(stored[1]).map(([name, members]) => {
        const list = type.is === 'union' ? { [type.tag]: field.text, ...type.cases[name] } : fields;
        const tag = JSON.stringify(name);
        return `tag === ${tag} ? ${readAll(members, list, new Map([[stored[2], tag]]))} :`;
      });
      return `(tag = cells.take(), ${cases.join(' ')} null)`;
    }
    const reader = `readers[${readers.push(readerOf(stored[1], 'item' in type ? type.item : undefined)) - 1}]`;
    return stored[0] === 'list' ? `cells.takeList(${reader})` : `PackedList.read(cells, ${reader})`;
  }
  const value = read(shape, root);
  return compile(`(cells) => { let ${variables}; return ${value}; }`, { PackedList, readers });
}

const layouts = new Map<Field, Layout<unknown>>();
const layoutOf = (of: Field): Layout<unknown> =>
  getOrCreate(layouts, of, () => ({ write: writerOf(of), read: readerOf(shapeOf(of), of) }));

/** An empty list for a packed field, whose items are packed as they are added. */
export function newPackedList<Item>({ type }: Field<Iterable<Item>>): PackedList<Item> {
  if (type.is !== 'packed') throw new Error(`Expected a packed field, and got ${type.is}`);
  return new PackedList(layoutOf(type.item) as Layout<Item>);
}

/** The first line of a value's bytes. It says which fields follow, so that code with other fields can read them. */
export const labelOf = (of: Field): string => `${JSON.stringify(shapeOf(of))}\n`;

export function inCells<Value>(of: Field<Value, unknown>): Codec<Value> {
  const [label, write] = [labelOf(of), writerOf(of)];
  const readers = new Map<string, (cells: CellReader) => unknown>();
  return {
    encode(value) {
      const cells = new CellWriter();
      write(cells, value);
      return Buffer.concat([Buffer.from(label), ...cells.toParts()]);
    },
    decode(bytes) {
      const stored = bytes.toString('utf8', 0, bytes.indexOf('\n'));
      const read = getOrCreate(readers, stored, () => readerOf(JSON.parse(stored), of));
      return read(new CellReader(bytes.subarray(bytes.indexOf('\n') + 1))) as Value;
    },
  };
}
