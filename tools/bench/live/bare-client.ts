// The least that any consumer of HFP does. Asked, it says how many messages it has had and what they cost.
import { connectAsync } from 'mqtt';

let messages = 0;
const client = await connectAsync(process.argv[2] ?? '');
client.on('message', (_topic, payload) => {
  if (JSON.parse(payload.toString())) messages++;
});
await client.subscribeAsync('/hfp/#');

process.on('disconnect', () => process.exit());
process.on('message', () => {
  const { user, system } = process.cpuUsage();
  process.send?.({ messages, cpuMs: (user + system) / 1000 });
});
process.send?.('ready');
