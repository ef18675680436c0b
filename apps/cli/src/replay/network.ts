import type { NetworkConfig } from '@linepulse/config';
import type { Recording } from '../recordings/recording.ts';

/** The network that recordings are played into. Its id keeps it apart from live ones in a shared database. */
export const replayNetwork = (recordings: readonly Recording[], areas: string | null = null): NetworkConfig => ({
  id: 'replay',
  name: 'Replay',
  origin: 'replay',
  credit: null,
  timeZone: null,
  gtfs: null,
  areas,
  feeds: recordings.map(({ feed }) => ({ kind: 'recording', id: feed })),
});
