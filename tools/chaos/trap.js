// Preloaded into every worker of a chaos run. A signal from outside nearly always finds a worker idle, so the worker
// is told instead to strike itself down at one of its own writes to a socket. See `Trap` in fleet.ts.
import { existsSync, promises, readFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { Socket } from 'node:net';

let trap = null;
process.on('SIGUSR2', () => {
  trap = JSON.parse(readFileSync(`trap-${process.pid}.json`, 'utf8'));
});

const { statfs } = promises;
promises.statfs = async (path) => ({ ...(await statfs(path)), ...(existsSync('disk-is-full') && { bavail: 0 }) });
syncBuiltinESMExports();

const { write } = Socket.prototype;
Socket.prototype.write = function (chunk, ...rest) {
  if (!trap?.texts.every((text) => chunk.includes?.(text))) return write.call(this, chunk, ...rest);
  const { blow, isAfterWrite } = trap;
  trap = null;
  const strike = () => {
    process.stderr.write('The trap has sprung\n');
    if (blow === 'hang-up') this.destroy();
    else process.kill(process.pid, blow);
  };
  if (!isAfterWrite) strike();
  const hasRoom = write.call(this, chunk, ...rest);
  // The PostgreSQL client holds its bytes back until the end of the tick.
  if (isAfterWrite) process.nextTick(strike);
  return hasRoom;
};
