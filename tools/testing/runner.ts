import { type RunnerTask, type RunnerTestCase, type RunnerTestSuite, TestRunner } from 'vitest';

declare module 'vitest' {
  interface TaskMeta {
    skipReason?: string;
  }
}

/** Only the first error counts: a clean-up hook often fails as well when its set-up did not finish. */
function skipIfCannotRun(task: RunnerTask): void {
  const [first] = task.result?.errors ?? [];
  if (first?.name !== 'CannotRun') return;
  task.mode = 'skip';
  task.result = { state: 'skip' };
  task.meta.skipReason = first.message;
}

/** Counts a test or suite that threw `CannotRun` as skipped. Vitest itself has no way to skip from `beforeAll`. */
export default class Runner extends TestRunner {
  override onAfterRunTask(test: RunnerTestCase): void {
    skipIfCannotRun(test);
    super.onAfterRunTask(test);
  }

  override onAfterRunSuite(suite: RunnerTestSuite): Promise<void> {
    skipIfCannotRun(suite);
    return super.onAfterRunSuite(suite);
  }
}
