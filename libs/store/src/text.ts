// PostgreSQL's text has no NUL and no lone surrogate, and one row that it refuses would hold up every row behind it.
const REFUSED = /[\0\p{Surrogate}]/gu;

export const isStorable = (text: string | null): boolean => text === null || text.search(REFUSED) < 0;

export const storableText = (text: string): string => text.replace(REFUSED, '\ufffd');
