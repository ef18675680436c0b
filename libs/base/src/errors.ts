/** A failure that is no bug: shown to people as a sentence, never as a stack. */
export class ExplainedError extends Error {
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

/** Bad input or a bad set-up. Unlike a service that is away, it does not pass by itself. */
export class InputError extends ExplainedError {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** What went wrong and what to do about it, in the same words for the Feeds page, a failed job and the log. */
export const sentenceOf = ({ message, advice }: Pick<ExplainedError, 'message' | 'advice'>): string =>
  `${message} ${advice ?? ''}`.trim();
