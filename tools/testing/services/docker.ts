import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const ENGINE_SOCKETS = [
  '/var/run/docker.sock',
  join(homedir(), '.docker/run/docker.sock'),
  join(homedir(), '.docker/desktop/docker.sock'),
  join(process.env.XDG_RUNTIME_DIR ?? '/run', 'docker.sock'),
];

export async function dockerAnswers(): Promise<boolean> {
  // Testcontainers takes a second to load, which a machine without an engine need not spend.
  if (!process.env.DOCKER_HOST && !ENGINE_SOCKETS.some(existsSync)) return false;
  const { getContainerRuntimeClient } = await import('testcontainers');
  return getContainerRuntimeClient().then(
    () => true,
    () => false,
  );
}

interface ContainerOptions {
  image: string;
  port: number;
  command: string[];
  environment?: Record<string, string>;
  readyLog: { message: string; times: number };
}

export async function startContainer({ image, port, command, environment = {}, readyLog }: ContainerOptions) {
  const { GenericContainer, Wait } = await import('testcontainers');
  class LoopbackContainer extends GenericContainer {
    protected override async beforeContainerCreated(): Promise<void> {
      this.hostConfig.PortBindings = { [`${port}/tcp`]: [{ HostIp: '127.0.0.1', HostPort: '0' }] };
    }
  }
  const container = await new LoopbackContainer(image)
    .withExposedPorts(port)
    .withCommand(command)
    .withEnvironment(environment)
    .withWaitStrategy(Wait.forLogMessage(readyLog.message, readyLog.times))
    .start();
  return {
    port: container.getMappedPort(port),
    async stop() {
      await container.stop();
    },
  };
}
