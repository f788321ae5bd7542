import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { describe, onTestFinished, test } from 'vitest';
import { chromiumPath, createTemporaryDirectory } from '../../../test/environment';
import { expectClose } from '../../../test/matchers';
import { computeResults } from './page';
import { hasTestAdapter } from './support';

describe.skipIf(!chromiumPath || !hasTestAdapter)('useGpuBackend in Chromium', () => {
  test('trains as it does in Node', async () => {
    const directory = createTemporaryDirectory();
    const entryPoints = [join(import.meta.dirname, 'page.ts')];
    await build({ entryPoints, bundle: true, globalName: 'page', outdir: directory, logLevel: 'error' });
    writeFileSync(join(directory, 'index.html'), '<meta charset="utf-8"><script src="page.js"></script>');
    const args = ['--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader'];
    const browser = await chromium.launch({ executablePath: chromiumPath, args });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.goto(pathToFileURL(join(directory, 'index.html')).href);
    expectClose(await page.evaluate('page.computeResults()'), await computeResults(), { tolerance: 1e-4 });
  });
});
