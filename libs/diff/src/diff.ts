import type { Change, ChangeKind, Entities, EntityType, Outcome, Place, Publication, Reject } from '@linepulse/model';
import { fileDeadLetters } from './dead-letters.ts';
import { RULES } from './fingerprints.ts';
import { countStep } from './redo.ts';
import type { DifferState, Tracked, TrackedTables } from './state.ts';

// A poll every 60 s lands at 59.98 s, and would otherwise beat only every other time.
const HEARTBEAT_SLACK_SECONDS = 5;

export interface DiffOptions {
  heartbeatSeconds: number;
  evictAfterPolls: number;
}

export type OutcomeCounts = Record<Reject['entity'], Record<Outcome, number>>;

const noOutcomes = () => ({ event: 0, unchanged: 0, skipped: 0, error: 0 });

/** One step of a differ: updates its state entity by entity, and gathers what to publish. */
export class Diff {
  readonly publication: Publication;
  readonly outcomes: OutcomeCounts = {
    trip: noOutcomes(),
    vehicle: noOutcomes(),
    alert: noOutcomes(),
    unknown: noOutcomes(),
  };
  readonly #tracked: TrackedTables;
  readonly #snapshotNumber: number;

  constructor(
    private readonly state: DifferState,
    private readonly options: DiffOptions,
    { type, time }: Pick<Publication, 'type' | 'time'>,
  ) {
    this.#tracked = state;
    this.publication = { type, time, changes: [], departed: [], passages: [] };
    this.#snapshotNumber = countStep(state, this.publication);
  }

  /** Takes in an entity that the feed holds now. */
  see<Type extends EntityType>(entity: Type, value: Entities[Type]): void {
    const known = this.#tracked[entity].get(value.key);
    const kind = this.#kindOfChange(entity, known, value);
    this.outcomes[entity][kind ? 'event' : 'unchanged']++;
    if (!kind) return;
    const from = known?.missingSince === null ? this.#placeLeft(entity, known.value, value) : null;
    if (from && entity === 'trip') this.#noteDeparture(value.key);
    this.#tracked[entity].set(value.key, { value, publishedAt: this.publication.time, missingSince: null });
    this.#publish(entity, kind, value, from);
  }

  /** Marks the entities that the feed no longer holds, and evicts those that have been away too long. */
  sweep<Type extends EntityType>(entity: Type, isPresent: (value: Entities[Type]) => boolean): void {
    const records = this.#tracked[entity];
    for (const [key, known] of records) {
      if (known.missingSince === null) {
        if (isPresent(known.value)) continue;
        known.missingSince = this.#snapshotNumber;
        records.set(key, known);
        this.#publish(entity, 'missing', known.value, null);
      }
      // Polls are counted, not seconds, so that a backoff evicts nothing.
      if (this.#snapshotNumber - known.missingSince + 1 < this.options.evictAfterPolls) continue;
      records.delete(key);
      this.#publish(entity, 'removed', known.value, null);
    }
  }

  reject(rejects: readonly Reject[]): void {
    for (const { entity, outcome } of rejects) this.outcomes[entity][outcome]++;
    fileDeadLetters(this.state.deadLetters, rejects, this.publication.time);
  }

  #kindOfChange<Type extends EntityType>(
    entity: Type,
    known: Tracked<Entities[Type]> | undefined,
    value: Entities[Type],
  ): ChangeKind | null {
    if (!known) return 'added';
    const rules = RULES[entity];
    if (known.missingSince !== null || !rules.sameFingerprint(known.value, value)) return 'changed';
    const quietSeconds = this.publication.time - known.publishedAt;
    const isDue = quietSeconds >= this.options.heartbeatSeconds - HEARTBEAT_SLACK_SECONDS;
    return isDue && rules.hasHeartbeat(value) ? 'heartbeat' : null;
  }

  #placeLeft<Type extends EntityType>(entity: Type, before: Entities[Type], now: Entities[Type]): Place | null {
    const from = RULES[entity].placeOf(before);
    const to = RULES[entity].placeOf(now);
    return from.line === to.line && from.lat === to.lat && from.lon === to.lon ? null : from;
  }

  #noteDeparture(tripKey: string): void {
    const before = this.state.trip.get(tripKey);
    if (before) this.publication.departed.push(before.value);
  }

  #publish<Type extends EntityType>(entity: Type, kind: ChangeKind, value: Entities[Type], from: Place | null): void {
    this.publication.changes.push({ entity, kind, value, from } as Change);
  }
}
