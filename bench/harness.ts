import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Dense, median, type NumericData } from '@mi/core';

/** One line of the results table. */
export interface Row {
  work: string;
  /** Our median time. */
  milliseconds: number;
  peer?: { name: string; milliseconds: number };
  /** The minimum acceptable ratio of the peer's time to ours. */
  target?: number;
  /** Anything else that was measured, such as agreement with the peer. */
  note?: string;
}

/** A benchmark, selected on the command line by its name, such as `hmm/fit-small`. */
export interface Benchmark {
  name: string;
  run(): AsyncIterable<Row>;
}

export interface Timing {
  /** The number of untimed runs before the timed ones. */
  warmups?: number;
  /** The number of timed runs. */
  repeats?: number;
}

/**
 * For operations that allocate much memory. A virtual machine's host may have reclaimed free pages, so the first runs
 * measure page faults.
 */
export const MEMORY_BOUND_TIMING: Timing = { warmups: 6, repeats: 11 };

/** Returns the median time of `operation` in milliseconds. `peers/harness.py` times the peers in the same way. */
export async function measureMilliseconds(
  operation: () => unknown,
  { warmups = 2, repeats = 7 }: Timing = {},
): Promise<number> {
  for (let run = 0; run < warmups; run++) await operation();
  // Lets workers start and the optimizing compiler finish, which would otherwise compete for the cores.
  await sleep(100);
  const times: number[] = [];
  for (let run = 0; run < repeats; run++) {
    const start = performance.now();
    await operation();
    times.push(performance.now() - start);
  }
  return median(times);
}

/** The prefix of the conda environment that holds the peers. */
export const peerEnvironmentPath = process.env.MI_PEERS ?? join(import.meta.dirname, '.peers');

/** Runs `operation` with a directory that is removed afterwards. */
export async function withTemporaryDirectory<Result>(
  operation: (directory: string) => Result | Promise<Result>,
): Promise<Result> {
  const directory = mkdtempSync(join(tmpdir(), 'mi-bench-'));
  try {
    return await operation(directory);
  } finally {
    rmSync(directory, { recursive: true });
  }
}

/** Calls `functionName` in `peers/<script>.py` with the settings and identical arrays as keyword arguments. */
export function runPeer<Result>(
  script: string,
  functionName: string,
  settings: Record<string, unknown> = {},
  arrays: Record<string, Dense<NumericData>> = {},
): Promise<Result> {
  return withTemporaryDirectory((directory) => {
    const files = Object.entries(arrays).map(([key, { data, shape }]) => {
      writeFileSync(join(directory, key), data);
      return {
        key,
        path: join(directory, key),
        shape,
        type: data.constructor.name.replace('Array', '').toLowerCase(),
      };
    });
    // These two variables slow down current OpenBLAS releases, so they are removed for the peers.
    const { OPENBLAS_CORETYPE: _coreType, OPENBLAS_L2_SIZE: _cacheSize, ...env } = process.env;
    const pythonPath = join(peerEnvironmentPath, 'bin/python');
    const { status, stdout, stderr } = spawnSync(
      pythonPath,
      [join(import.meta.dirname, 'peers/harness.py')],
      {
        input: JSON.stringify({ script, name: functionName, settings, files }),
        encoding: 'utf8',
        maxBuffer: 2 ** 28,
        env,
      },
    );
    if (status !== 0) throw new Error(`the peer ${script}.${functionName} failed:\n${stderr}`);
    return JSON.parse(stdout) as Result;
  });
}
