/** How a question stands. A query is one. With neither field it is loading, and with both its data is out of date. */
export interface Outcome<Data> {
  data: Data | undefined;
  error: Error | null;
  errorUpdateCount?: number;
}

/** A query forgets its error whenever it tries again, and would seem to be loading throughout an outage. */
export const failureOf = ({ data, error, errorUpdateCount }: Outcome<unknown>): Error | null =>
  error ?? (data === undefined && errorUpdateCount ? new Error('Trying again…') : null);

/** What follows from an answer, once it is there. */
export const derived = <Data, Result>(outcome: Outcome<Data>, derive: (data: Data) => Result): Outcome<Result> => ({
  data: outcome.data === undefined ? undefined : derive(outcome.data),
  error: failureOf(outcome),
});

/** For what needs several answers: it has data once all have, and fails if any does. */
export function allOf<All extends unknown[]>(...outcomes: { [Index in keyof All]: Outcome<All[Index]> }): Outcome<All> {
  const answers = outcomes.map(({ data }) => data);
  return {
    data: answers.includes(undefined) ? undefined : (answers as All),
    error: outcomes.map(failureOf).find((error) => error !== null) ?? null,
  };
}
