import { getOrCreate, InputError } from '@linepulse/base';
import { IANAZone } from 'luxon';
import type { TableReader } from '../files/table-reader.ts';
import { excerpt } from '../findings.ts';
import type { Agency } from '../timetable.ts';

export interface AgencyTable {
  agencies: Agency[];
  /** In order of appearance; never empty. */
  zones: string[];
  zoneOfAgency: Map<string | null, string>;
}

export async function readAgencies(reader: TableReader): Promise<AgencyTable> {
  const agencies = new Map<string | null, Agency>();
  const zones = new Map<string, string>();
  const zoneOfAgency = new Map<string | null, string>();
  await reader.read('agency', ['agency_timezone'], (row) => {
    const id = row.id('agency_id');
    const name = row.name('agency_name');
    const spelt = row.text('agency_timezone');
    if (!name && !spelt) return row.skip('missing', 'agency_name');
    if (agencies.has(id ?? name)) return row.skip('repeated', 'agency_id');
    agencies.set(id ?? name, { id, name, url: row.text('agency_url') });
    if (!spelt) return;
    // One agency's misspelt zone must not cost the others their timetable.
    if (zones.size > 0 && !IANAZone.isValidZone(spelt.replaceAll(' ', '_'))) {
      return reader.findings.ignoredValue(row.file, 'agency_timezone', spelt);
    }
    const zone = getOrCreate(zones, spelt, () => knownZone(spelt));
    if (id !== null) zoneOfAgency.set(id, zone);
  });
  if (zones.size === 0) knownZone(undefined);
  return { agencies: [...agencies.values()], zones: [...new Set(zones.values())], zoneOfAgency };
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
