import { expect, it, onTestFinished } from 'vitest';
import { serveApi } from '../testing/api.ts';
import { useRuntimes } from '../testing/runtime.ts';
import { launchBrowser, openPage } from './browser.ts';

const runtimes = useRuntimes();

it('serves a reference of the API that can be tried out, and asks no other host', async () => {
  const { url } = await serveApi(await runtimes.open());
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await openPage(browser);
  const faults: string[] = [];
  page.on('request', (request) => request.url().startsWith(`${url}/`) || faults.push(request.url()));
  // What the content policy refuses shows here.
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('pageerror', ({ message }) => faults.push(message));

  const response = await page.goto(`${url}/api/docs`);
  expect(response?.headers()['content-security-policy']).toContain("default-src 'none'");
  await page.getByText('listNetworks', { exact: true }).click();
  await page.getByText('Port Alder Transit').waitFor();
  await page.getByRole('button', { name: 'Try it out' }).click();
  await page.getByRole('button', { name: 'Execute' }).click();
  expect(await page.locator('.live-responses-table').innerText()).toContain('"id": "city"');
  expect(faults).toEqual([]);
});
