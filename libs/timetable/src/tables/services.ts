import { getOrCreate } from '@linepulse/model';
import type { Service } from '../content.ts';
import type { TableReader } from '../files/table-reader.ts';

const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];

export async function readServices(reader: TableReader): Promise<Service[]> {
  const services = new Map<string, Service>();
  const service = (id: string) => getOrCreate(services, id, () => ({ id, periods: [], added: [], removed: [] }));
  await reader.read('calendar', ['service_id', 'start_date', 'end_date'], (row) => {
    const [id, first, last] = [row.id('service_id'), row.integer('start_date'), row.integer('end_date')];
    if (id === null || first === null || last === null) return row.skip('unreadable', 'start_date');
    service(id).periods.push({ first, last, weekdays: WEEKDAYS.map((day) => row.flag(day) === true) });
  });
  await reader.read('calendar_dates', ['service_id', 'date'], (row) => {
    const [id, date] = [row.id('service_id'), row.integer('date')];
    if (id === null || date === null) return row.skip('unreadable', 'date');
    service(id)[row.integer('exception_type') === 2 ? 'removed' : 'added'].push(date);
  });
  return [...services.values()];
}
