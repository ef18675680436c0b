import { StopRelationship, type StopUpdate } from './messages.ts';
import { instant } from './values.ts';
import { bytesTag, varintTag, type Wire } from './wire.ts';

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
      if (tag === varintTag(1)) this.sequence = wire.readUint32();
      else if (tag === bytesTag(2)) this.#readArrival(wire.fieldEnd(end));
      else if (tag === bytesTag(3)) this.#readDeparture(wire.fieldEnd(end));
      else if (tag === bytesTag(4)) this.#passId(wire.fieldEnd(end));
      else if (tag === varintTag(5)) this.relationship = wire.readInt32();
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
      if (tag === varintTag(1)) this.arrivalDelay = wire.readInt32();
      else if (tag === varintTag(2)) this.arrivalTime = instant(wire.readInt64());
      else wire.skipField(tag, end);
    }
  }

  #readDeparture(end: number): void {
    const { wire } = this;
    while (wire.hasField(end)) {
      const tag = wire.readSmall();
      if (tag === varintTag(1)) this.departureDelay = wire.readInt32();
      else if (tag === varintTag(2)) this.departureTime = instant(wire.readInt64());
      else wire.skipField(tag, end);
    }
  }
}
