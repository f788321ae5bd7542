// Playwright drives only its own build of Firefox, so the page posts its results to a loopback server instead.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { build } from 'esbuild';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createTemporaryDirectory, firefoxPath } from '../environment';
import { expectClose } from '../matchers';
import { runSmokeTest } from './smoke';

const ISOLATION_HEADERS = {
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
};

/** Sends every request for another host to the test's server, so that Firefox's background services stay on loopback. */
function formatPreferences(port: number): string {
  const preferences = {
    'network.proxy.type': 1,
    'network.proxy.http': '127.0.0.1',
    'network.proxy.http_port': port,
    'network.proxy.ssl': '127.0.0.1',
    'network.proxy.ssl_port': port,
    'network.proxy.failover_direct': false,
    'network.proxy.allow_bypass': false,
    'network.dns.disabled': true,
    'dom.max_script_run_time': 0,
  };
  return Object.entries(preferences)
    .map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`)
    .join('');
}

describe.skipIf(!firefoxPath)('the packages in Firefox', () => {
  let script: string;
  let expected: Record<string, number[]>;

  beforeAll(async () => {
    const entryPoints = [join(import.meta.dirname, 'page.ts')];
    const tsconfig = join(import.meta.dirname, '../../tsconfig.base.json');
    script = (await build({ entryPoints, tsconfig, bundle: true, format: 'esm', write: false }))
      .outputFiles[0].text;
    expected = await runSmokeTest();
  });

  test.each([true, false])('match Node with crossOriginIsolated %s', async (isIsolated) => {
    const { promise: report, resolve } = Promise.withResolvers<any>();
    const server = createServer((request, response) => {
      if (request.url === '/results') resolve(json(request));
      const isScript = request.url === '/page.js';
      response.writeHead(200, {
        ...(isIsolated && ISOLATION_HEADERS),
        'content-type': isScript ? 'text/javascript' : 'text/html',
      });
      response.end(
        isScript
          ? script
          : '<!doctype html><meta charset="utf-8"><script type="module" src="page.js"></script>',
      );
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address() as any;
    const profile = createTemporaryDirectory();
    writeFileSync(join(profile, 'user.js'), formatPreferences(port));
    const firefox = spawn(
      firefoxPath,
      ['--headless', '--no-remote', '--profile', profile, `http://127.0.0.1:${port}/`],
      {
        stdio: 'ignore',
        detached: true,
        env: { ...process.env, HOME: profile },
      },
    );
    const exit = once(firefox, 'exit');
    onTestFinished(async () => {
      process.kill(-firefox.pid, 'SIGKILL');
      await exit;
      server.close().closeAllConnections();
    });

    const { crossOriginIsolated, results } = await report;
    expect(results.error).toBeUndefined();
    expect(crossOriginIsolated).toBe(isIsolated);
    for (const [label, values] of Object.entries(expected))
      expectClose(results[label], values, { tolerance: 1e-3, label });
  });
});
