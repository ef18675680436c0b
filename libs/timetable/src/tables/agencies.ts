import { InputError } from '@linepulse/base';
import { IANAZone } from 'luxon';
import type { TableReader } from '../files/table-reader.ts';
import { excerpt } from '../findings.ts';
import type { Agency } from '../timetable.ts';

export async function readAgencies(reader: TableReader): Promise<{ agencies: Agency[]; timeZone: string }> {
  const agencies = new Map<string | null, Agency>();
  const zones = new Set<string>();
  await reader.read('agency', ['agency_timezone'], (row) => {
    const id = row.id('agency_id');
    const name = row.name('agency_name');
    const zone = row.text('agency_timezone');
    if (!name && !zone) return row.skip('missing', 'agency_name');
    if (agencies.has(id ?? name)) return row.skip('repeated', 'agency_id');
    agencies.set(id ?? name, { id, name, url: row.text('agency_url') });
    if (zone) zones.add(zone);
  });

  const [first, ...others] = zones;
  const timeZone = knownZone(first);
  for (const other of others.filter((zone) => zone.toLowerCase() !== timeZone.toLowerCase())) {
    const message = `agency.txt: GTFS allows one time zone, but there are several. All times are read in ${timeZone}.`;
    reader.findings.add('several-time-zones', message, other);
  }
  return { agencies: [...agencies.values()], timeZone };
}

function knownZone(zone: string | undefined): string {
  const name = zone?.replaceAll(' ', '_');
  if (name && IANAZone.isValidZone(name)) {
    // Only the letter case is mended: the runtime would also swap Asia/Kolkata for its older name.
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions();
    return timeZone.toLowerCase() === name.toLowerCase() ? timeZone : name;
  }
  throw new InputError(
    'timetable-time-zone',
    zone ? `agency.txt names an unknown time zone, "${excerpt(zone)}".` : 'agency.txt names no time zone.',
    'Set agency_timezone to a name from the tz database, such as Europe/Helsinki.',
  );
}
