import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MiError } from '@mi/core';
import { Option } from 'commander';
import { parseHTML } from 'linkedom';
import { expect, test } from 'vitest';
import { createTemporaryDirectory } from '../../../test/environment';
import {
  Plot,
  renderChart,
  renderConfusionChart,
  renderHeadlines,
  renderLineChart,
  renderReport,
  renderTable,
} from '../src/report';
import { replaceOptionNames } from '../src/shell/failure';
import { openOutput } from '../src/shell/output';
import { runMi } from './run-mi';

test('mi --help lists the commands', () => {
  const { status, stdout } = runMi(createTemporaryDirectory(), ['--help']);
  expect(status).toBe(0);
  for (const name of ['demo', 'turning', 'eeg', 'distill', 'simulate']) expect(stdout).toContain(name);
});

test('mi reports an error as one line with exit status 1, or as JSON with --json', () => {
  const plain = runMi(createTemporaryDirectory(), ['turnin']);
  expect(plain.status).toBe(1);
  expect(plain.stderr).toMatch(/^mi: unknown command 'turnin'.*turning.*\n$/);
  expect(JSON.parse(runMi(createTemporaryDirectory(), ['turnin', '--json']).stderr).error.message).toContain(
    'turnin',
  );
});

test('openOutput requires --force for an existing result, and never replaces an input', () => {
  const directory = createTemporaryDirectory();
  const out = join(directory, 'out');
  mkdirSync(out);
  writeFileSync(join(out, 'turns.csv'), '');
  symlinkSync(join(out, 'turns.csv'), join(directory, 'link.csv'));

  expect(() => openOutput({ out }, ['turns.csv'])).toThrow(/--force/);
  expect(openOutput({ out, force: true }, ['turns.csv']).getPath('turns.csv')).toBe(join(out, 'turns.csv'));
  expect(() => openOutput({ out, force: true }, ['turns.csv'], [join(directory, 'link.csv')])).toThrow(
    /an input/,
  );
});

test('renderReport escapes markup in every block', () => {
  const label = '"></title></svg><script>x</script>';
  const points = [label, 'plain'].flatMap((series) => [0, 1].map((x) => ({ x, y: x, series })));
  const blocks = [
    renderHeadlines({ [label]: label }),
    renderTable({ header: [label], rows: [[label]] }, label),
    renderLineChart(points, { x: { label } }, label),
    renderChart({ marks: [Plot.dot(points, { x: 'x', title: 'series', ariaLabel: 'series' })] }, label),
    renderConfusionChart([label], [[1]], label),
  ];
  const { document } = parseHTML(
    renderReport({ title: label, summary: label, sections: [{ title: label, blocks }] }),
  );
  expect(document.querySelectorAll('script')).toHaveLength(0);
  expect(document.querySelector('td').textContent).toBe(label);
});

test('openOutput throws before any work if --out is below a file', () => {
  const file = join(createTemporaryDirectory(), 'file');
  writeFileSync(file, '');
  expect(() => openOutput({ out: join(file, 'out') }, ['model.json'])).toThrow(`${file} is a file`);
});

test.each([
  ['sampleRate must be above 0', '--sample-rate must be above 0'],
  ['folds must be at least 2', '--folds must be at least 2'],
  ['no unit; set units.speed to one of m/s', 'no unit; set --units speed to one of m/s'],
  ['truncated; set recover to true to read it', 'truncated; add --recover to read it'],
  ['the units of "sampleRate" in logs/sampleRate.csv', 'the units of "sampleRate" in logs/sampleRate.csv'],
])('replaceOptionNames rewrites %j as %j', (detail, expected) => {
  const options = ['--sample-rate <hz>', '--folds <count>', '--units <pairs>', '--recover'].map(
    (flags) => new Option(flags),
  );
  expect(replaceOptionNames(new MiError('INVALID_OPTION', 'read', detail), options)).toBe(expected);
});
