const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const GROUPED = /^[1-9]\d{0,2}(?:[\s,.'’]\d{3})+$/;
const ONE_OR_A_THOUSAND = /^[1-9]\d{0,2}[.,]000$/;

const FLAGS = new Map([
  ['1', true],
  ['0', false],
  ['true', true],
  ['false', false],
  ['yes', true],
  ['no', false],
]);

/** A comma is a decimal comma: coordinates never reach a thousand. */
export function parseDecimal(text: string): number | null {
  const plain = DECIMAL.test(text) ? text : text.normalize('NFKC').replace(',', '.').replace('−', '-');
  return DECIMAL.test(plain) ? Number(plain) : null;
}

/** Zero or more, and within the 32 bits that GTFS-Realtime has for a stop sequence. */
export function parseInteger(text: string): number | null {
  if (ONE_OR_A_THOUSAND.test(text)) return null;
  const value = parseDecimal(GROUPED.test(text) ? text.replace(/\D/g, '') : text);
  return value !== null && value === value >>> 0 ? value : null;
}

export const parseFlag = (text: string): boolean | null =>
  FLAGS.get(text.toLowerCase()) ?? FLAGS.get(String(parseDecimal(text))) ?? null;
