import { join } from 'node:path';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { chromiumPath } from '../../../test/environment';
import { trainTeacherAndStudent } from './portable-training';
import { expectFloatsClose, useBackend } from './support';

let expected: number[];

beforeAll(async () => {
  await useBackend('simd');
  expected = (await trainTeacherAndStudent()).values;
});

describe('createTrainer', () => {
  test('gives the same losses and logits on the cpu backend', async () => {
    expectFloatsClose((await trainTeacherAndStudent('cpu')).values, expected, 1e-4);
  });

  test.skipIf(!chromiumPath)('gives the same losses and logits on WebGL in Chromium', async () => {
    const entryPoints = [join(import.meta.dirname, 'portable-training.ts')];
    const bundle = await build({ entryPoints, bundle: true, write: false, globalName: 'bundle' });
    // SwiftShader is WebGL on the CPU, for machines without a GPU.
    const args = ['--use-angle=swiftshader', '--enable-unsafe-swiftshader'];
    const browser = await chromium.launch({ executablePath: chromiumPath, args });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.addScriptTag({ content: bundle.outputFiles[0].text });
    const { backend, values } = await page.evaluate<Awaited<ReturnType<typeof trainTeacherAndStudent>>>(
      'bundle.trainTeacherAndStudent("webgl")',
    );
    expect(backend).toBe('webgl');
    expectFloatsClose(values, expected, 1e-4);
  });
});
