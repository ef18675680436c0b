import type { Broker } from '@linepulse/queues';
import { type Database, loadTimetable, storeTimetable } from '@linepulse/store';
import { deserializeTimetable, serializeTimetable, type Timetable } from '@linepulse/timetable';

/** The timetables that this process has loaded. They reach other processes through the database. */
export class Timetables {
  readonly #loaded = new Map<string, Promise<Timetable>>();

  constructor(
    private readonly broker: Broker,
    private readonly db: Database,
  ) {}

  get(id: string): Promise<Timetable> {
    let timetable = this.#loaded.get(id);
    if (!timetable) {
      timetable = this.#load(id);
      this.#loaded.set(id, timetable);
      timetable.catch(() => this.#loaded.delete(id));
    }
    return timetable;
  }

  /** The timetables that a network's trips are matched against, the one in force first. */
  async inUse(network: string): Promise<Timetable[]> {
    const ids: string[] = JSON.parse((await this.broker.redis.get(this.#inUseKey(network))) ?? '[]');
    return Promise.all(ids.map((id) => this.get(id)));
  }

  /** Stores a timetable and puts it in force at once, as a replay does. */
  async adopt(network: string, timetable: Timetable): Promise<void> {
    await storeTimetable(this.db, timetable.id, serializeTimetable(timetable));
    this.#loaded.set(timetable.id, Promise.resolve(timetable));
    await this.broker.redis.set(this.#inUseKey(network), JSON.stringify([timetable.id]));
  }

  async #load(id: string): Promise<Timetable> {
    const bytes = await loadTimetable(this.db, id);
    if (!bytes) throw new Error(`Timetable ${id} is not in the database`);
    return deserializeTimetable(bytes);
  }

  #inUseKey(network: string): string {
    return this.broker.keys(network).named('timetables');
  }
}
