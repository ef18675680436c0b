import { type Field, type FieldList, type ShownOf, shownFields, type ValueOf } from './fields.ts';
import { isoTime } from './time.ts';

// Code that is written out from a field list, as a loop over the names is several times slower. The web app's content
// security policy forbids this, so nothing in this library may call it on import.

/** @param scope what the source may refer to */
export const compile = <Result>(source: string, scope: object = {}): Result =>
  new Function(...Object.keys(scope), `'use strict'; return ${source}`)(...Object.values(scope));

/** A shallow copy, without any fields that the list lacks. */
export const copierOf = <List extends FieldList>(list: List): ((value: ValueOf<List>) => ValueOf<List>) =>
  compile(`(value) => ({ ${Object.keys(list).map((name) => `${name}: value.${name}`)} })`);

function sameSource(list: FieldList, a: string, b: string): string {
  const tests = Object.entries(list).map(([name, { type }]) => {
    const [left, right] = [`${a}.${name}`, `${b}.${name}`];
    if (type.is !== 'object') return `${left} === ${right}`;
    return `(${left} && ${right} ? ${sameSource(type.fields, left, right)} : ${left} === ${right})`;
  });
  return tests.join(' && ');
}

/** Lists count as the same only if they are one object. */
export const comparerOf = <List extends FieldList>(list: List): ((a: ValueOf<List>, b: ValueOf<List>) => boolean) =>
  compile(`(a, b) => ${sameSource(list, 'a', 'b')}`);

/** Makes a held value equal to a later one with the same key, unless a `fixed` field differs, and says whether it did. */
export function reviserOf<List extends FieldList>(list: List, fixed: Partial<List>) {
  // An equal string is kept, as the new one would have to survive the next garbage collections.
  const updates = Object.keys(list)
    .filter((name) => name !== 'key' && !(name in fixed))
    .map((name) => `if (held.${name} !== later.${name}) held.${name} = later.${name};`);
  return compile<(held: ValueOf<List>, later: ValueOf<List>) => boolean>(`(held, later) => {
    if (!(${sameSource(fixed as FieldList, 'held', 'later')})) return false;
    ${updates.join(' ')}
    return true;
  }`);
}

function shownSource({ type }: Field, value: string): string {
  if (type.is === 'instant') return `${value} === null ? null : isoTime(${value})`;
  if (type.is === 'list') return `(${value} ?? []).map((item) => (${shownSource(type.item, 'item')}))`;
  return type.is === 'object' ? `${value} && { ${shownMembers(type.fields, value)} }` : value;
}

const shownMembers = (list: FieldList, value: string): string[] =>
  shownFields(list).map(([name, field]) => `${name}: ${shownSource(field, `${value}.${name}`)}`);

/** The public fields, after the entity's type and its key under its public name. It is compiled at the first call. */
export function presenterOf<Entity extends string, Key extends string, List extends FieldList>(
  entity: Entity,
  keyName: Key,
  list: List,
) {
  type Present = (value: ValueOf<List>) => { entity: Entity } & Record<Key, string> & ShownOf<List>;
  const source = `(value) => ({ entity: '${entity}', ${keyName}: value.key, ${shownMembers(list, 'value')} })`;
  let present: Present | undefined;
  return (value: ValueOf<List>) => {
    present ??= compile<Present>(source, { isoTime });
    return present(value);
  };
}
