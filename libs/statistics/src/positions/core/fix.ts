import { type Field, field, OCCUPANCIES, type ValueOf, VEHICLE, type Vehicle } from '@linepulse/model';

/** How a value lies in a fix: as a signed, big-endian whole number, of which the lowest stands for null. */
interface Slot<Value> {
  bytes: number;
  write(to: Buffer, offset: number, value: Value | null): void;
  read(from: Buffer, offset: number): Value | null;
}

function slot<Value>(bytes: number, toUnits: (value: Value) => number, fromUnits: (units: number) => Value | null) {
  const absent = -(2 ** (8 * bytes - 1));
  const write: Slot<Value>['write'] = (to, offset, value) => {
    const units = value === null ? absent : toUnits(value);
    to.writeIntBE(Math.abs(units) < -absent ? units : absent, offset, bytes);
  };
  const read: Slot<Value>['read'] = (from, offset) => {
    const units = from.readIntBE(offset, bytes);
    return units === absent ? null : fromUnits(units);
  };
  return { bytes, write, read };
}

export const scaled = (bytes: number, scale: number) =>
  slot<number>(
    bytes,
    (value) => Math.round(value * scale),
    (units) => units / scale,
  );

const oneOf = <Word>(words: readonly Word[]) =>
  slot<Word>(
    1,
    (word) => words.indexOf(word),
    (index) => words[index] ?? null,
  );

/** A vehicle's fields that a fix does not hold. Any other must have a slot, or this file does not compile. */
type InItsRow = 'key' | 'time' | 'line' | 'trip';
type Unstored =
  'label' | 'stop' | 'stopSequence' | 'stopStatus' | 'lineName' | 'headsign' | 'isUnderWay' | 'isInferred';
type FixName = Exclude<keyof Vehicle, InItsRow | Unstored>;

/**
 * A fix is one report of a vehicle: a byte for its second of the minute, and then these. Packing, reading, the API's
 * fields and the export's columns all come from this list. A new field goes at its end, and a migration adds it to the
 * view `positions`. In older and shorter fixes it reads as null.
 */
export const SLOTS = {
  lat: scaled(4, 1e7),
  lon: scaled(4, 1e7),
  speed: scaled(2, 100),
  bearing: scaled(2, 10),
  delay: scaled(2, 1),
  occupancy: oneOf(OCCUPANCIES),
  occupancyPercent: scaled(2, 1),
} satisfies { [Name in FixName]: Slot<NonNullable<Vehicle[Name]>> };

export const FIX_NAMES = Object.keys(SLOTS) as FixName[];

export const FIX = {
  ...(Object.fromEntries<Field>(FIX_NAMES.map((name) => [name, VEHICLE[name]])) as Pick<typeof VEHICLE, FixName>),
  lat: field.number,
  lon: field.number,
};

/** A fix, with whose it is. Its time is the vehicle's own, else its snapshot's, and its delay its own, else its trip's. */
export const POSITION = {
  time: field.instant,
  feed: field.text,
  vehicle: field.id,
  line: field.text.orNull(),
  tripKey: field.id.orNull(),
  ...FIX,
};
export type Position = ValueOf<typeof POSITION>;
export type PositionHead = Omit<Position, FixName>;
