import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { isOnSwiftShader } from '../../../packages/tfjs-gpu/test/adapter';
import { createTemporaryDirectory, hasFfmpeg } from '../../../test/environment';
import { expectClose } from '../../../test/matchers';
import { runMi, runMiJson } from './run-mi';

const SETTINGS = {
  preset: 'reduced',
  folds: 2,
  refit: false,
  student: { frames: 2, size: 16, width: 2, steps: 3 },
  teacher: { model: 'CNN', width: 2, epochs: 1, ica: false, crossFit: false },
};
const TRAIN_ARGS = ['distill', 'train', 'data/manifest.json', '--settings', 'settings.json'];

function createDataDirectory(): string {
  const directory = createTemporaryDirectory();
  const sizes = [
    '--clips',
    '24',
    '--test-clips',
    '0',
    '--size',
    '16',
    '--frame-rate',
    '2',
    '--subjects',
    '1',
    '--blocks',
    '2',
  ];
  runMiJson(directory, ['simulate', '--only', 'distill', ...sizes, '--out', 'data']);
  writeFileSync(join(directory, 'settings.json'), JSON.stringify(SETTINGS));
  return directory;
}

describe.runIf(isOnSwiftShader && hasFfmpeg)('--device', () => {
  test('never selects a software adapter', () => {
    const directory = createDataDirectory();
    expect(runMi(directory, [...TRAIN_ARGS, '--dry-run']).stderr).toContain('Device: CPU');
    const { status, stderr } = runMi(directory, [...TRAIN_ARGS, '--device', 'gpu']);
    expect(status).not.toBe(0);
    expect(stderr).toMatch(/is a software adapter.*--device cpu/);
  });

  test('gpu trains a student that predicts the same on the CPU', () => {
    vi.stubEnv('MI_SOFTWARE_GPU', '1');
    onTestFinished(() => void vi.unstubAllEnvs());
    const directory = createDataDirectory();
    const training = runMi(directory, [...TRAIN_ARGS, '--device', 'gpu']);
    expect(training).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('Device: GPU (swiftshader'),
    });
    const predictArgs = [
      'distill',
      'predict',
      'out/distill-train/student.safetensors',
      'data/video.mp4',
      '--duration',
      '5',
      '--force',
    ];
    const [onGpu, onCpu] = ['gpu', 'cpu'].map((device) =>
      runMiJson(directory, [...predictArgs, '--device', device]),
    );
    const getProbabilities = ({ decisions }) => decisions.map(({ probabilities }) => probabilities);
    expectClose(getProbabilities(onGpu), getProbabilities(onCpu), { tolerance: 1e-5 });
  });
});
