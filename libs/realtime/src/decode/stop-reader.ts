import { StopRelationship, type StopUpdate } from './messages.ts';
import type { Wire } from './wire.ts';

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
    while (wire.hasField(end)) {
      const tag = wire.readSmall();
      if (tag === StopTag.sequence) this.sequence = wire.readUint32();
      else if (tag === StopTag.arrival) this.#readArrival(wire.fieldEnd(end));
      else if (tag === StopTag.departure) this.#readDeparture(wire.fieldEnd(end));
      else if (tag === StopTag.stopId) this.#passId(wire.fieldEnd(end));
      else if (tag === StopTag.relationship) this.relationship = wire.readInt32();
      else wire.skipField(tag, end);
    }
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
