// What feeds' addresses are commonly made of, and the words of a log line, which must stay JSON.
const WORDS = `agency alert all api archive bus current data dataset download enhanced export feed ferry file format
  general google gtfs gtfsr gtfsrt json key latest line live metro network open pb pbf position proto protobuf public rail
  real realtime route rt schedule service static stop time timetable token train tram transit trip update vehicle web xml zip
  true false null level msg err message type stack pid hostname trace debug info warn error fatal`.split(/\s+/);

const USUAL = new RegExp(`^(?:(?:${WORDS.join('|')})s?|v?\\d{1,4}(?!\\d)|[-_,./ ])+$`, 'i');
const MAX_LENGTH = 64;

/** `TripUpdates`, `gtfs-rt-v2` or `1`. Any other part of an address may be a key, however like a word it looks. */
export const isUsualWording = (part: string): boolean => part.length <= MAX_LENGTH && USUAL.test(part);
