import { ExplainedError, messageOf } from '@linepulse/base';

/** A step is pure, so it fails the same way each time. The repeats are for a copy in memory that had gone wrong. */
export const MAX_TRIES = 3;

/** A step threw on its input: through a bug or damaged bytes, and not because a service is away. */
export class StepFault extends Error {
  constructor(cause: unknown) {
    super(messageOf(cause), { cause });
  }
}

/**
 * Runs the part of a step that works on its input. Whatever that part loads from a service must fail with an
 * `ExplainedError`, which passes as it is; anything else that it throws becomes a `StepFault`.
 */
export async function onInput<Result>(work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof ExplainedError || error instanceof StepFault ? error : new StepFault(error);
  }
}

/** Those of the file system and of PostgreSQL, for a full disk and a read-only server. */
const REFUSAL_CODES: unknown[] = ['ENOSPC', 'EDQUOT', '53100', '25006'];

/** Whether a disk or a server takes no writes for now. That is no bug, and health reports it. */
export const isRefusedWrite = (error: unknown): boolean =>
  error instanceof Error &&
  (/\b(MISCONF|OOM|READONLY|NOREPLICAS) /.test(error.message) ||
    ('code' in error && REFUSAL_CODES.includes(error.code)));

/** The faults of the input that an actor is stuck at. */
export class Faults {
  #input: string | null = null;
  #faults: StepFault[] = [];

  of(input: string): readonly StepFault[] {
    return input === this.#input ? this.#faults : [];
  }

  /** The last fault of an input that has had all its tries. */
  final(input: string): StepFault | undefined {
    return this.of(input)[MAX_TRIES - 1];
  }

  /** Counts a fault, and throws any other error. */
  count(input: string, error: unknown): void {
    if (!(error instanceof StepFault)) throw error;
    this.#faults = [...this.of(input), error];
    this.#input = input;
  }
}
