/** Stands in a table for a figure that is not known. */
export const NONE = '–';

export const count = (value: number | null): string => value?.toLocaleString('en') ?? NONE;

/** `12.5 %` for 0.125. */
export const percent = (share: number | null): string => (share === null ? NONE : `${(100 * share).toFixed(1)} %`);
