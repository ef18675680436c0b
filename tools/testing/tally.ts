import type { Reporter, TestCase, TestModule, TestSuite } from 'vitest/node';

/** Without a stated reason, the outermost name has to do: it says what the tests need, such as the corpus. */
function whySkipped(task: TestCase | TestSuite): string {
  const result = task.type === 'test' ? task.result() : undefined;
  const stated = task.meta().skipReason ?? (result?.state === 'skipped' ? result.note : undefined);
  if (stated) return stated;
  if (task.parent.type === 'suite') return whySkipped(task.parent);
  return task.parent.meta().skipReason ?? `the condition for "${task.name}" is not met`;
}

/** Ends a run with why tests were skipped, and one line of counts. In CI a skipped test fails the run. */
export default class Tally implements Reporter {
  onTestRunEnd(modules: readonly TestModule[], unhandledErrors: readonly unknown[]): void {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const suites = modules.flatMap((module) => [module, ...module.children.allSuites()]);
    const inState = (state: string) => tests.filter((test) => test.result().state === state);
    const skipped = inState('skipped');
    // A file that does not load, or a hook that throws, fails without any test of its own failing.
    const brokenSuites = suites.filter((suite) => suite.errors().length > 0);
    const failed = inState('failed').length + brokenSuites.length + unhandledErrors.length;

    const reasons = new Set(skipped.map((test) => `Skipped in ${test.module.relativeModuleId}: ${whySkipped(test)}`));
    for (const reason of reasons) console.log(reason);

    const passed = `${inState('passed').length} passed`;
    if (skipped.length === 0) console.log(`${passed}, ${failed} failed`);
    else if (!process.env.CI) console.log(`${passed}, ${failed} failed, ${skipped.length} skipped`);
    else {
      console.log(`In CI a skipped test counts as failed.\n${passed}, ${failed + skipped.length} failed`);
      process.exitCode = 1;
    }
  }
}
