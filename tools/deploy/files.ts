import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

export const readText = (path: string): string => readFileSync(join(CHECKOUT, path), 'utf8');
export const readYaml = <Shape>(path: string): Shape => parse(readText(path), { merge: true });

export function dashboardQueries(): string[] {
  const { panels } = readYaml<{ panels: { targets: { expr: string }[] }[] }>(
    'deploy/grafana/dashboards/linepulse.json',
  );
  return panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));
}

export function alertQueries(): string[] {
  const { groups } = readYaml<{ groups: { rules: { expr: string }[] }[] }>('deploy/prometheus/alerts.yml');
  return groups.flatMap(({ rules }) => rules.map(({ expr }) => expr));
}
