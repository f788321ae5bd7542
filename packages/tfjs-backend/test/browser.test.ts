import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { chromiumPath } from '../../../test/environment';
import { expectClose } from '../../../test/matchers';
import { runPageProgram } from './page';

const ISOLATION_HEADERS = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

test.skipIf(!chromiumPath)(
  'trains in Chromium as in Node, with threads only on a cross-origin isolated page',
  async () => {
    const expected = await runPageProgram();
    const entryPoints = [join(import.meta.dirname, 'page.ts')];
    const bundle = await build({
      entryPoints,
      bundle: true,
      write: false,
      globalName: 'page',
      logLevel: 'error',
    });
    const server = createServer(({ url }, response) =>
      response
        .writeHead(200, { 'Content-Type': 'text/html', ...(url === '/isolated' && ISOLATION_HEADERS) })
        .end(),
    ).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const browser = await chromium.launch({ executablePath: chromiumPath });
    onTestFinished(() => browser.close());

    for (const [path, threads] of [
      ['isolated', 2],
      ['plain', 1],
    ]) {
      const page = await browser.newPage();
      await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/${path}`);
      await page.addScriptTag({ content: bundle.outputFiles[0].text });
      const actual = await page.evaluate<typeof expected>('page.runPageProgram()');
      expect(actual).toMatchObject({ threads, vectorBits: 128, blasErrorCode: 'UNAVAILABLE' });
      expectClose(actual.values, expected.values, { tolerance: 1e-6, scale: 'peak' });
    }
  },
);
