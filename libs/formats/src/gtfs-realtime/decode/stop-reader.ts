import { StopRelationship, type StopUpdate } from './messages.ts';
import { SECONDS_BYTES, type Wire } from './wire.ts';

// A field's number times 8, plus 2 if it has a length. As enums, they are compiled to plain numbers.
enum StopTag {
  sequence = 1 * 8,
  arrival = 2 * 8 + 2,
  departure = 3 * 8 + 2,
  stopId = 4 * 8 + 2,
  relationship = 5 * 8,
}

enum EventTag {
  delay = 1 * 8,
  time = 2 * 8,
}

/** A stop update that can be read anew, and whose id stays in the body until it is asked for. */
export class StopOnWire implements StopUpdate {
  sequence: number | null = null;
  relationship: number = StopRelationship.scheduled;
  arrivalTime: number | null = null;
  arrivalDelay: number | null = null;
  departureTime: number | null = null;
  departureDelay: number | null = null;
  #idStart = 0;
  #idEnd = 0;

  constructor(private readonly wire: Wire) {}

  get stopId(): string | null {
    return this.wire.idBetween(this.#idStart, this.#idEnd);
  }

  isAt(stopId: string): boolean {
    return this.wire.spellsInAscii(this.#idStart, this.#idEnd, stopId) || this.stopId === stopId;
  }

  read(end: number): void {
    const { wire } = this;
    this.sequence = this.arrivalTime = this.arrivalDelay = this.departureTime = this.departureDelay = null;
    this.relationship = StopRelationship.scheduled;
    this.#idStart = this.#idEnd = 0;
    let pos = wire.pos;
    while (pos < end) pos = this.#readUsualField(pos, end) || this.#readAnyField(pos, end);
    wire.leave(pos, end);
  }

  /**
   * A national feed has a million of these, so it goes to the bytes themselves. Gives the place after the field, or 0
   * for one that is spelt in a less usual way.
   */
  #readUsualField(pos: number, end: number): number {
    const { body } = this.wire;
    const tag = body[pos];
    const small = body[pos + 1] ?? 0xff;
    if (small > 0x7f) return 0;
    const start = pos + 2;
    if (tag === StopTag.sequence) this.sequence = small;
    else if (tag === StopTag.relationship) this.relationship = small;
    else {
      const next = start + small;
      if (next > end) return 0;
      if (tag === StopTag.arrival || tag === StopTag.departure)
        return this.#readUsualEvent(tag, start, next) ? next : 0;
      if (tag !== StopTag.stopId || !this.wire.isPlainId(start, next)) return 0;
      this.#idStart = start;
      this.#idEnd = next;
      return next;
    }
    return start;
  }

  /** A delay, then a time in seconds. */
  #readUsualEvent(tag: StopTag, start: number, end: number): boolean {
    const { wire } = this;
    const timeAt = end - 1 - SECONDS_BYTES;
    if (timeAt < start + 2 || wire.body[start] !== EventTag.delay || wire.body[timeAt] !== EventTag.time) return false;
    wire.pos = start + 1;
    const delay = wire.readInt32();
    const time = wire.pos === timeAt ? wire.secondsAt(timeAt + 1) : 0;
    if (time === 0) return false;
    if (tag === StopTag.arrival) {
      this.arrivalDelay = delay;
      this.arrivalTime = time;
    } else {
      this.departureDelay = delay;
      this.departureTime = time;
    }
    return true;
  }

  #readAnyField(pos: number, end: number): number {
    const { wire } = this;
    wire.pos = pos;
    const tag = wire.readSmall();
    if (tag === StopTag.sequence) this.sequence = wire.readUint32();
    else if (tag === StopTag.arrival) this.#readArrival(wire.fieldEnd(end));
    else if (tag === StopTag.departure) this.#readDeparture(wire.fieldEnd(end));
    else if (tag === StopTag.stopId) this.#passId(wire.fieldEnd(end));
    else if (tag === StopTag.relationship) this.relationship = wire.readInt32();
    else wire.skipField(tag, end);
    return wire.pos;
  }

  #passId(end: number): void {
    this.#idStart = this.wire.pos;
    this.#idEnd = end;
    this.wire.passId(end);
  }

  #readArrival(end: number): void {
    const { wire } = this;
    while (wire.hasField(end)) {
      const tag = wire.readSmall();
      if (tag === EventTag.delay) this.arrivalDelay = wire.readInt32();
      else if (tag === EventTag.time) this.arrivalTime = wire.readInstant();
      else wire.skipField(tag, end);
    }
  }

  #readDeparture(end: number): void {
    const { wire } = this;
    while (wire.hasField(end)) {
      const tag = wire.readSmall();
      if (tag === EventTag.delay) this.departureDelay = wire.readInt32();
      else if (tag === EventTag.time) this.departureTime = wire.readInstant();
      else wire.skipField(tag, end);
    }
  }
}
