import { spawn, spawnSync } from 'node:child_process';
import { inject } from 'vitest';

/** The bundled command, built once for each test run. */
export const miPath: string = inject('miPath' as never);

/** Runs `mi` in the directory `cwd` and waits for it. */
export function runMi(cwd: string, args: string[], input?: string) {
  return spawnSync(process.execPath, [miPath, ...args], { cwd, input, encoding: 'utf8', maxBuffer: 2 ** 28 });
}

/** Runs `mi --json`, which must succeed, and returns its result. */
export function runMiJson(cwd: string, args: string[]) {
  const { status, stdout, stderr } = runMi(cwd, [...args, '--json']);
  if (status !== 0) throw new Error(`mi ${args.join(' ')} failed: ${stderr}`);
  return JSON.parse(stdout);
}

/** Starts `mi` without waiting, for tests that feed or kill it. */
export function startMi(cwd: string, args: string[]) {
  return spawn(process.execPath, [miPath, ...args], { cwd });
}
