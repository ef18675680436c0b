// Nineteen messages in twenty are positions, with the same fields in the same order. A pattern reads those in half the
// time that `JSON.parse` takes. Its test holds the two equal.

const NUMBER = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?|null`;
const PLAIN_TEXT = String.raw`[^"\\\x00-\x1f]*`;
const [text, number] = [`"(${PLAIN_TEXT})"`, `(${NUMBER})`];
const unused = `(?:${NUMBER}|"${PLAIN_TEXT}")`;

const FIELDS = {
  desi: text,
  dir: text,
  oper: unused,
  veh: unused,
  tst: text,
  tsi: number,
  spd: number,
  hdg: number,
  lat: number,
  long: number,
  acc: unused,
  dl: number,
  odo: unused,
  drst: unused,
  oday: text,
  jrn: unused,
  line: unused,
  start: text,
  loc: unused,
  stop: number,
  route: text,
  occu: unused,
};
const LISTED = Object.entries(FIELDS).map(([name, value]) => `"${name}":${value}`);
const USUAL_POSITION = new RegExp(String.raw`^\{"VP":\{${LISTED.join()}\}\}$`);

const numberIn = (json: string | undefined) => (json === 'null' ? null : Number(json));

/** The fields that are used, as `JSON.parse` gives them; null for a body of any other form. */
export function usualPosition(body: string): Record<string, unknown> | null {
  const found = USUAL_POSITION.exec(body);
  if (!found) return null;
  const [, desi, dir, tst, tsi, spd, hdg, lat, long, dl, oday, start, stop, route] = found;
  return {
    desi,
    dir,
    tst,
    tsi: numberIn(tsi),
    spd: numberIn(spd),
    hdg: numberIn(hdg),
    lat: numberIn(lat),
    long: numberIn(long),
    dl: numberIn(dl),
    oday,
    start,
    stop: numberIn(stop),
    route,
  };
}
