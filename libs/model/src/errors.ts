/** Bad input or a bad set-up, as opposed to a bug: shown to people as a sentence, never as a stack. */
export class InputError extends Error {
  /**
   * @param code a stable name in kebab case, for counters and programs
   * @param advice what to do about it
   */
  constructor(
    readonly code: string,
    message: string,
    readonly advice: string | null = null,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
