import Papa from 'papaparse';

/** Like the API's: marked as UTF-8, with an apostrophe before text that a spreadsheet would run as a formula. */
export const csvText = (rows: readonly object[]): string =>
  Papa.BYTE_ORDER_MARK +
  Papa.unparse([...rows], {
    columns: [...new Set(rows.flatMap(Object.keys))],
    escapeFormulae: /^[=+\-@\t\r＝＋－＠]/,
    quotes: (value) => /[;\t]/.test(String(value)),
  });
