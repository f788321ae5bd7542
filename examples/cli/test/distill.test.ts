import type { ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { readClip } from '@mi/io/node';
import { loadClassifier } from '@mi/models/node';
import { useSimdBackend } from '@mi/tfjs-backend';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { hasFfmpeg, redisUrl } from '../../../test/environment';
import { describeVerdict } from '../src/commands/distill/report/text';
import { runMi, runMiJson, startMi } from './run-mi';

const directory = mkdtempSync(join(tmpdir(), 'mi-distill-'));
const TINY_SETTINGS = {
  preset: 'reduced',
  folds: 2,
  student: { frames: 2, size: 16, width: 2, steps: 2 },
  teacher: { model: 'CNN', width: 2, epochs: 1, ica: false },
};
const DEVICE_ARGS = ['--device', 'cpu', '--threads', '1'];
const DATA_ARGS = ['data/manifest.json', '--settings', 'tiny.json', ...DEVICE_ARGS];
const STUDY_ARGS = [
  'distill',
  'study',
  ...DATA_ARGS,
  '--losses',
  'features,hinton',
  '--temperatures',
  '1,4',
  '--imitations',
  '0.5',
];
// Three teachers; then in two folds a baseline, three settings and two controls; then two refits.
const RUN_COUNT = 17;
const MODEL_PATH = 'out/distill-study/student.safetensors';

const readFile = (path: string) => readFileSync(join(directory, path), 'utf8');
let localResult: Record<string, unknown>;

function waitForOutput(child: ChildProcess, expected: string): Promise<void> {
  return new Promise((resolve, reject) => {
    child.stderr?.on('data', (chunk) => `${chunk}`.includes(expected) && resolve());
    child.on('exit', () => reject(new Error(`the process exited without printing "${expected}"`)));
  });
}

afterAll(() => rmSync(directory, { recursive: true }));

describe('describeVerdict', () => {
  const gain = { estimate: 0.2, low: 0.1, high: 0.3, folds: [0.2] };
  const describeComparison = (comparison: object, controls?: object) =>
    describeVerdict({
      comparison: { gain, minDetectableGain: 0.097, ...comparison },
      controls,
      selected: { loss: 'features' },
      data: { split: { test: new Array(31) } },
    } as never).join(' ');

  test('reports that the teacher helped only if the controls were trained and beaten', () => {
    const controls = { shuffled: { comparison: { verdict: 'better' } } };
    expect(describeComparison({ verdict: 'better' }, controls)).toContain('The teacher helped');
    expect(describeComparison({ verdict: 'better' })).not.toContain('helped');
    expect(describeComparison({ verdict: 'unclear', explainedBy: 'smoothed' }, controls)).toMatch(
      /^No clear gain.*label smoothing/,
    );
  });

  test('states the smallest detectable gain', () => {
    expect(describeComparison({ verdict: 'unclear' })).toContain(
      'smallest detectable gain on these 31 test clips is 9.7 points',
    );
  });
});

describe.skipIf(!hasFfmpeg)('mi distill', () => {
  beforeAll(() => {
    runMiJson(
      directory,
      'simulate --only distill --clips 32 --test-clips 0 --size 16 --frame-rate 2 --subjects 2 --blocks 1 -o data'.split(
        ' ',
      ),
    );
    writeFileSync(
      join(directory, 'data/clips.csv'),
      readFile('data/clips.csv').replaceAll('normal', '<script>').replaceAll('avoidance', '=1+1'),
    );
    writeFileSync(join(directory, 'tiny.json'), JSON.stringify(TINY_SETTINGS));
    localResult = runMiJson(directory, STUDY_ARGS);
  });

  test("study reports the paper's tables and marks them as simulated", () => {
    expect(localResult).toMatchObject({
      runs: { trained: RUN_COUNT },
      teacher: { kind: 'eeg', subjects: 2, trials: 64 },
    });
    const page = readFile('out/distill-study/report.html');
    for (const part of [
      'Table 4',
      'Table 5',
      'Table 6',
      'Figure 10',
      'Figure 11',
      'Figure 12',
      'Figure 13',
      'Shuffled teacher',
      'Mirroring: none',
      '<strong>simulated',
    ]) {
      expect(page).toContain(part);
    }
  });

  test('study escapes labels in the report and the CSV', () => {
    expect(readFile('out/distill-study/report.html')).not.toContain('<script');
    expect(readFile('out/distill-study/agreement.csv')).toContain(",'=1+1,");
  });

  test('study saves the recommended model as the student', () => {
    expect(readFile(MODEL_PATH)).toBe(readFile(`out/distill-study/${localResult.recommended}.safetensors`));
  });

  test('--dry-run prints the plan and writes nothing', () => {
    const { stdout } = runMi(directory, [...STUDY_ARGS, '--dry-run', '--store', 'unused', '-o', 'unused']);
    expect(stdout).toMatch(new RegExp(`Methods: features; hinton.*${RUN_COUNT} trainings, about`, 's'));
    expect(existsSync(join(directory, 'unused'))).toBe(false);
  });

  test.each([
    [['-o', 'out/distill-study'], /exists.*--force/],
    [['-o', 'tiny.json/out'], /cannot write to tiny.json/],
    [['--pretrained', './missing.safetensors'], /missing.safetensors.*add --no-pretrained/],
  ])('train %j fails before any decoding', (args, message) => {
    const { status, stderr } = runMi(directory, [
      'distill',
      'train',
      ...DATA_ARGS,
      '--store',
      'unused',
      ...args,
    ]);
    expect([status, stderr, existsSync(join(directory, 'unused'))]).toEqual([
      1,
      expect.stringMatching(message),
      false,
    ]);
  });

  test('compare prints Tables 2, 3 and 4', () => {
    const { stdout } = runMi(directory, ['distill', 'compare', ...DATA_ARGS, '--models', 'LRCN_18,CNN']);
    expect(stdout).toMatch(/Table 2.*LRCN_18.*Table 3.*CNN.*Table 4.*CNN/s);
  });

  test("predict gives the model's probabilities for the clip that ends at each time", async () => {
    await useSimdBackend({ threads: 1 });
    const { decisions } = runMiJson(directory, [
      'distill',
      'predict',
      MODEL_PATH,
      'data/video.mp4',
      '--start',
      '1',
      '--duration',
      '9.8',
      ...DEVICE_ARGS,
    ]);
    expect(decisions.map(({ time }: { time: number }) => time)).toEqual([4, 5.5, 7, 8.5, 10, 10.8]);
    const clip = await readClip(join(directory, 'data/video.mp4'), {
      start: 4,
      duration: 3,
      frames: 2,
      size: 16,
    });
    const { data } = await (await loadClassifier(join(directory, MODEL_PATH))).probabilities([clip]);
    expect(decisions[2].probabilities).toEqual(
      Array.from(data, (probability) => expect.closeTo(probability, 3)),
    );
  });

  test('export writes an ONNX file and reports its input shape', () => {
    const { files, input } = runMiJson(directory, ['distill', 'export', MODEL_PATH]);
    expect([existsSync(join(directory, files.onnx)), input]).toEqual([true, [2, 16, 16, 3]]);
  });

  test('prune empties the store at an age of 0 days', () => {
    expect(runMiJson(directory, ['distill', 'prune', '--max-age-days', '0']).remainingCount).toBe(0);
    expect(readdirSync(join(directory, 'out/store'))).toEqual([]);
  });

  test.skipIf(!redisUrl)(
    'workers give the local result after a worker and the study are killed',
    async () => {
      const queueArgs = [
        '--queue',
        redisUrl as string,
        '--queue-name',
        `test-${randomUUID()}`,
        '--store',
        'shared',
        '--json',
      ];
      const startProcess = (args: string[]) => {
        const child = startMi(directory, [...args, ...queueArgs]);
        onTestFinished(() => void child.kill('SIGKILL'));
        return child;
      };
      const startWorker = () => startProcess(['distill', 'worker', ...DEVICE_ARGS, '--lock-seconds', '1']);
      const startStudy = () => startProcess([...STUDY_ARGS, '-o', 'queued']);

      const [killedStudy, killedWorker] = [startStudy(), startWorker()];
      await waitForOutput(killedWorker, 'Started features');
      for (const child of [killedWorker, killedStudy]) child.kill('SIGKILL');
      await once(killedWorker, 'exit');

      const workers = [startWorker(), startWorker()];
      const logs = workers.map((worker) => text(worker.stderr));
      const queuedResult = JSON.parse(await text(startStudy().stdout));
      for (const worker of workers) worker.kill('SIGTERM');
      expect({ ...queuedResult, runs: localResult.runs, files: localResult.files }).toEqual(localResult);
      expect(readFile('queued/student.safetensors')).toBe(readFile(MODEL_PATH));
      expect((await Promise.all(logs)).join('')).not.toContain('teacher');
    },
  );
});
