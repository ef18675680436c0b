import { AS_IS, type FieldPackings, fields, listOf, optional, orNull, type Packing } from '@linepulse/base';

// An entity's fields are listed once. Its type, codec, packing, copy, comparison and public shape come from that list.

export type FieldList = Record<string, Field>;

export type FieldType =
  | { is: 'id' | 'text' | 'number' | 'instant' | 'boolean' }
  | { is: 'word'; words: readonly string[] }
  | { is: 'object'; fields: FieldList }
  /** Objects whose first field, the tag, says which others they have. */
  | { is: 'union'; tag: string; cases: Record<string, FieldList> }
  /** A packed list is kept as bytes, and its items are made one at a time. */
  | { is: 'list' | 'packed'; item: Field };

/** `Shown` is the type that users see, and `never` for a field that they do not. */
export class Field<Value = unknown, Shown = Value> {
  declare readonly types: { value: Value; shown: Shown };

  constructor(
    readonly type: FieldType,
    readonly traits: { isNullable?: true; isOptional?: true; isInternal?: true; description?: string } = {},
  ) {}

  orNull(): Field<Value | null, Shown | null> {
    return new Field(this.type, { ...this.traits, isNullable: true });
  }

  /** For a plain value that may be left out. */
  optional(): Field<Value | undefined, Shown> {
    return new Field(this.type, { ...this.traits, isOptional: true });
  }

  /** Keeps it out of the public shape. */
  internal(): Field<Value, never> {
    return new Field(this.type, { ...this.traits, isInternal: true });
  }

  /** For the API's reference. */
  describe(description: string): Field<Value, Shown> {
    return new Field(this.type, { ...this.traits, description });
  }
}

type Flat<Value> = { [Name in keyof Value]: Value[Name] };
type Values<List extends FieldList> = { -readonly [Name in keyof List]: List[Name]['types']['value'] };
type OptionalIn<Value> = { [Name in keyof Value]: undefined extends Value[Name] ? Name : never }[keyof Value];

export type ValueOf<List extends FieldList> = Flat<
  Omit<Values<List>, OptionalIn<Values<List>>> & Partial<Pick<Values<List>, OptionalIn<Values<List>>>>
>;
export type ShownOf<List extends FieldList> = {
  [Name in keyof List as [List[Name]['types']['shown']] extends [never] ? never : Name]: List[Name]['types']['shown'];
};
/** With arrays in place of packed lists. */
export type Unpacked<Value> = {
  [Name in keyof Value]: Value[Name] extends Iterable<infer Item> ? Item[] : Value[Name];
};
type CaseOf<Tag extends string, Cases extends Record<string, FieldList>> = {
  [Case in keyof Cases]: Flat<Record<Tag, Case> & ValueOf<Cases[Case]>>;
}[keyof Cases];

export const field = {
  /** Text of which a message holds thousands that differ. */
  id: new Field<string>({ is: 'id' }),
  text: new Field<string>({ is: 'text' }),
  number: new Field<number>({ is: 'number' }),
  /** Seconds since the epoch, shown as ISO 8601. */
  instant: new Field<number, string>({ is: 'instant' }),
  boolean: new Field<boolean>({ is: 'boolean' }),
  oneOf: <const Word extends string>(words: readonly Word[]) => new Field<Word>({ is: 'word', words }),
  object: <List extends FieldList>(fields: List) => new Field<ValueOf<List>, ShownOf<List>>({ is: 'object', fields }),
  union: <Tag extends string, Cases extends Record<string, FieldList>>(tag: Tag, cases: Cases) =>
    new Field<CaseOf<Tag, Cases>>({ is: 'union', tag, cases }),
  list: <Value, Shown>(item: Field<Value, Shown>) => new Field<Value[], Shown[]>({ is: 'list', item }),
  packed: <Value>(item: Field<Value, unknown>) => new Field<Iterable<Value>>({ is: 'packed', item }),
};

export const shownFields = (list: FieldList) => Object.entries(list).filter(([, { traits }]) => !traits.isInternal);

/** How each field lies in a table of an actor's state. */
export const packingsOf = <List extends FieldList>(list: List) =>
  Object.fromEntries(Object.entries(list).map(([name, of]) => [name, packingOfField(of)])) as FieldPackings<
    ValueOf<List>
  >;

export const packingOf = <List extends FieldList>(list: List) => fields<ValueOf<List>>(packingsOf(list));

function packingOfField({ type, traits }: Field): Packing<unknown> | typeof AS_IS {
  const item = type.is === 'list' ? packingOfField(type.item) : AS_IS;
  const packing = type.is === 'object' ? packingOf(type.fields) : item && listOf(item);
  if (!packing) return traits.isOptional ? optional() : AS_IS;
  return traits.isNullable ? orNull<unknown>(packing) : packing;
}
