import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { range, rowsOf } from '@mi/core';
import { EegDecoder } from '@mi/eeg-dsp';
import { writeEeg } from '@mi/io/node';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { generateRun, SAMPLE_RATE, WINDOW } from '../../../packages/eeg-dsp/test/decoder-data';
import { createLslEnvironment, hasLsl, startLslPeer } from '../../../test/lsl/peer';
import { expectClose } from '../../../test/matchers';
import { serializeModel } from '../src/commands/eeg/model';
import { miPath, runMi } from './run-mi';

const directory = mkdtempSync(join(tmpdir(), 'mi-test-'));
afterAll(() => rmSync(directory, { recursive: true }));

const decoder = EegDecoder.fit([{ recording: generateRun({ gain: 1.3 }) }], WINDOW);
mkdirSync(join(directory, 'out/eeg-decode'), { recursive: true });
writeFileSync(
  join(directory, 'out/eeg-decode/model.json'),
  serializeModel({ decoder, isCalibrated: true, simulated: false }),
);

const { channels } = decoder;
const rows = rowsOf(generateRun({ seed: 2, trialCount: 4, gain: 1.3 }).data).map((row) =>
  row.map(Math.fround),
);
const samples = range(rows[0].length).map((sample) => rows.map((row) => row[sample]));
const toCsv = (header: string[], lines: unknown[][]) =>
  [header, ...lines].map((cells) => `${cells.join()}\n`).join('');
const parseLines = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Compares with the offline decisions on the same samples, with a gap from index `start` up to `end`. */
function expectOfflineDecisions(decisions, [start, end] = [0, 0]) {
  const data = rows.map((row) => [...row.subarray(0, start), ...row.subarray(end)]);
  const gaps = [{ sample: start, duration: (end - start) / SAMPLE_RATE }];
  const expected = decoder.predict(
    { sampleRate: SAMPLE_RATE, channels, data, events: [], gaps },
    { stepSeconds: 0.25 },
  );
  const toNumbers = (list) => list.map(({ time, probabilities }) => [time, probabilities.left]);
  expectClose(toNumbers(decisions), toNumbers(expected), { tolerance: 1e-3 });
}

function startLive(args: string[], environment = {}) {
  const child = spawn(process.execPath, [miPath, 'eeg', 'live', ...args], {
    cwd: directory,
    env: { ...process.env, ...environment },
  });
  onTestFinished(() => void child.kill());
  const decisions: any[] = [];
  const notes: string[] = [];
  createInterface(child.stdout).on('line', (line) => decisions.push(JSON.parse(line)));
  createInterface(child.stderr).on('line', (line) => notes.push(line));
  return { child, decisions, notes };
}

describe('mi eeg live on standard input', () => {
  test.each([
    [
      'CSV with reordered and extra columns',
      toCsv(
        ['note', ...channels.toReversed()],
        samples.map((values) => [1, ...values.toReversed()]),
      ),
    ],
    [
      'CSV with rounded times',
      toCsv(
        ['time', ...channels],
        samples.map((values, index) => [(index / SAMPLE_RATE).toFixed(1), ...values]),
      ),
    ],
    [
      'JSON lines',
      samples
        .map((values) =>
          JSON.stringify(Object.fromEntries(channels.map((name, channel) => [name, values[channel]]))),
        )
        .join('\n'),
    ],
  ])('gives the offline decisions for %s', (_, input) => {
    expectOfflineDecisions(parseLines(runMi(directory, ['eeg', 'live'], input).stdout));
  });

  test.each([
    [
      'missing values',
      toCsv(
        channels,
        samples.map((values, index) => (index >= 250 && index < 300 ? values.with(1, Number.NaN) : values)),
      ),
    ],
    [
      'a jump in time',
      toCsv(
        ['time', ...channels],
        samples.map((values, index) => [index / SAMPLE_RATE, ...values]).toSpliced(250, 50),
      ),
    ],
  ])('restarts after %s', (_, input) => {
    expectOfflineDecisions(parseLines(runMi(directory, ['eeg', 'live'], input).stdout), [250, 300]);
  });

  test('applies --unit to the input, and not to the file of --adapt', async () => {
    await writeEeg(join(directory, 'earlier.edf'), generateRun({ seed: 3, gain: 1.3 }));
    const [expected, actual] = Object.entries({ uV: 1, mV: 1e-3 }).map(([unit, scale]) => {
      const input = toCsv(
        channels,
        samples.map((values) => values.map((value) => scale * value)),
      );
      const { stdout } = runMi(directory, ['eeg', 'live', '--adapt', 'earlier.edf', '--unit', unit], input);
      return parseLines(stdout).map(({ probabilities }) => probabilities.left);
    });
    expectClose(actual, expected, { tolerance: 1e-3 });
  });

  test('names a channel that has no values', () => {
    const input = toCsv(
      channels,
      samples.map((values) => values.with(1, Number.NaN)),
    );
    expect(runMi(directory, ['eeg', 'live'], input).stderr).toBe('Dropout at 0.00 s: Fp2 has no value.\n');
  });

  test('prints a decision before its input ends', async () => {
    const { child, decisions } = startLive([]);
    child.stdin.write(toCsv(channels, samples.slice(0, SAMPLE_RATE)));
    await expect.poll(() => decisions.length, { timeout: 20_000 }).toBe(1);
  });

  test.each([
    [
      toCsv(
        channels.slice(1),
        samples.map((values) => values.slice(1)),
      ),
      'Fp1',
    ],
    [
      toCsv(
        ['time', ...channels],
        samples.map((values, index) => [index / 250, ...values]),
      ),
      'imply 250 Hz',
    ],
  ])('rejects input that does not match the model (%#)', (input, message) => {
    expect(runMi(directory, ['eeg', 'live'], input)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(message),
    });
  });
});

describe.skipIf(!hasLsl)('mi eeg live --lsl', () => {
  const dataPath = join(directory, 'samples.f32');
  writeFileSync(dataPath, Float32Array.from(samples.flat()));
  const amplifier = { name: 'amplifier', channels, sample_rate: SAMPLE_RATE, data_path: dataPath };

  test('gives the offline decisions across a dropout', { timeout: 60_000 }, async () => {
    const environment = createLslEnvironment(directory);
    startLslPeer('amplifier', { ...amplifier, dropout: [250, 300] }, environment);
    const { child, decisions } = startLive(['--lsl', '--duration', '7.01', '--timeout', '30'], environment);
    expect(await once(child, 'close')).toEqual([0, null]);
    expectOfflineDecisions(decisions, [250, 300]);
  });

  test('continues after the amplifier restarts', { timeout: 60_000 }, async () => {
    const environment = createLslEnvironment(directory);
    const peer = startLslPeer('amplifier', amplifier, environment);
    const { decisions, notes } = startLive(['--lsl', 'amplifier', '--timeout', '30'], environment);
    await expect.poll(() => decisions.length, { timeout: 30_000 }).toBeGreaterThan(0);
    peer.kill();
    startLslPeer('amplifier', amplifier, environment);
    await expect.poll(() => notes, { timeout: 30_000 }).toContain('Reconnected.');
    const decisionCount = decisions.length;
    await expect.poll(() => decisions.length, { timeout: 30_000 }).toBeGreaterThan(decisionCount);
  });
});
