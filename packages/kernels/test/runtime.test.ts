import { Random } from '@mi/core';
import {
  availableThreads,
  getThreadCount,
  Heap,
  hasFusedMultiplyAdd,
  Kernels,
  setThreadCount,
  WorkspacePool,
} from '@mi/kernels';
import { transformSync } from 'esbuild';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { generateStructWriter } from '../../../scripts/generate-structs';
import { matchMiError } from '../../../test/matchers';
import { WorkQueue } from '../src/work-queue';
import { binary, structs } from './compile';

describe('Heap', () => {
  test('never overlaps live blocks, and reuses freed memory', () => {
    const { heap } = new Kernels(binary);
    const random = new Random(1);
    const liveBlocks = [];
    for (let step = 0; step < 5000; step++) {
      if (liveBlocks.length > 20) heap.free(liveBlocks.splice(random.integer(liveBlocks.length), 1)[0].start);
      const byteCount = random.integer(100_000);
      const start = heap.allocate(byteCount);
      expect(liveBlocks.some((block) => block.start < start + byteCount && start < block.end)).toBe(false);
      liveBlocks.push({ start, end: start + byteCount });
    }
    for (const { start } of liveBlocks) heap.free(start);
    expect(heap.usedBytes).toBe(0);
    expect(heap.reservedBytes).toBeLessThan(4_000_000);
  });

  test('stays usable above 2 GiB after OUT_OF_MEMORY', () => {
    const kernels = new Kernels<any>(binary);
    const { heap } = kernels;
    heap.allocate(2.5 * 2 ** 30);
    expect(() => heap.allocate(2 ** 31)).toThrow(matchMiError('OUT_OF_MEMORY'));
    const address = heap.allocate(16);
    kernels.parallel(kernels.exports.expF64, 1, address);
    expect([...heap.view(Float64Array, address, 2)]).toEqual([1, 1]);
  });

  test('frees the blocks of a scope whose callback throws', () => {
    const heap = new Heap(new WebAssembly.Memory({ initial: 1, maximum: 4 }));
    expect(() => heap.scope((arena) => [arena.zeros(100), arena.zeros(2 ** 20)])).toThrow(
      matchMiError('OUT_OF_MEMORY'),
    );
    expect(heap.usedBytes).toBe(0);
  });
});

describe('WorkspacePool', () => {
  test('preserves live blocks through random allocations, releases and nested workspaces', () => {
    const pool = new WorkspacePool(binary);
    const random = new Random(2);
    using workspace = pool.acquire();
    const initialUsedBytes = workspace.heap.usedBytes;
    const liveBlocks = [];
    for (let step = 1; step <= 300; step++) {
      if (liveBlocks.length > 0 && random.uniform() < 0.2) {
        workspace.releaseTo(liveBlocks.splice(random.integer(liveBlocks.length))[0].mark);
      }
      const length = 1 + random.integer(step % 3 ? 100 : 40_000);
      const mark = workspace.getMark();
      liveBlocks.push({
        mark,
        length,
        step,
        address: workspace.copyF64(new Float64Array(length).fill(step)),
      });
      using nested = pool.acquire();
      nested.allocateZerosF64(random.integer(40_000));
      for (const block of liveBlocks) {
        expect(workspace.viewF64(block.address, block.length).every((value) => value === block.step)).toBe(
          true,
        );
      }
    }
    workspace.releaseTo(liveBlocks[0].mark);
    expect(workspace.heap.usedBytes).toBe(2 * initialUsedBytes);
  });

  test('reuses an instance until it grows past maxRetainedBytes', () => {
    const pool = new WorkspacePool(binary, { maxRetainedBytes: 2 ** 20 });
    const [first, second, third] = [1, 2 ** 21, 1].map((byteCount) => {
      using workspace = pool.acquire();
      workspace.allocate(byteCount);
      return workspace.kernels;
    });
    expect(second).toBe(first);
    expect(third).not.toBe(first);
  });
});

describe('setThreadCount', () => {
  test('overrides the default limit until it is reset', () => {
    onTestFinished(() => setThreadCount(undefined));
    setThreadCount(3);
    expect(getThreadCount(1)).toBe(3);
    setThreadCount(undefined);
    expect([getThreadCount(1), getThreadCount(256)]).toEqual([1, availableThreads()]);
  });

  test('throws INVALID_INPUT for 0', () => {
    expect(() => setThreadCount(0)).toThrow(matchMiError('INVALID_INPUT', 'threadCount'));
  });
});

describe('generateStructWriter', () => {
  test('stores each field where the kernel reads it', async () => {
    const { code } = transformSync(generateStructWriter(structs.find(({ name }) => name === 'AffineMap')), {
      loader: 'ts',
    });
    const writeAffineMap = new Function(`${code.replace('export ', '')}; return writeAffineMap;`)();
    using workspace = new WorkspacePool<any>(binary).acquire();
    const fields = { address: 2 ** 31, offset: 0.125, scale: 0.5, count: -6, isNegated: true };
    expect(workspace.exports.evaluateAffineMap(writeAffineMap(workspace, fields))).toBe(2 ** 31 + 3.125);
  });
});

describe('Kernels', () => {
  test('rounds a multiply-add as hasFusedMultiplyAdd reports, and twice in the plain build', () => {
    const [relaxed, plain] = [true, false].map((relaxedSimd) =>
      new Kernels<any>(binary, { relaxedSimd }).exports.multiplyAdd(1 + 2 ** -28, 1 - 2 ** -28, -1),
    );
    expect(relaxed).toBe(hasFusedMultiplyAdd() ? -(2 ** -56) : 0);
    expect(plain).toBe(0);
  });

  test.each([128, 256] as const)('passes vectorBits %i to the kernels', (vectorBits) => {
    expect(new Kernels<any>(binary, { vectorBits }).exports.getVectorBits()).toBe(vectorBits);
  });

  test('throws OUT_OF_MEMORY with the remedy if address space cannot be reserved', () => {
    using _spy = vi.spyOn(WebAssembly, 'Memory').mockImplementation(
      class {
        constructor() {
          throw new RangeError('could not allocate memory');
        }
      } as any,
    );
    expect(() => new Kernels(binary)).toThrow(matchMiError('OUT_OF_MEMORY', 'ulimit -v'));
  });

  test('distributes all items over all threads', async () => {
    using kernels = new Kernels<any>(binary, { threads: 3 });
    const address = kernels.heap.allocate(4 * 1001);
    const threadIds = new Set();
    const collectThreadIds = () => {
      const items = kernels.heap.view(Int32Array, address, 1001).fill(0);
      kernels.parallel(kernels.exports.writeThreadIds, 1001, address, -1);
      for (const threadId of items) threadIds.add(threadId);
      return [...threadIds].sort();
    };
    await expect.poll(collectThreadIds, { timeout: 60_000 }).toEqual([1, 2, 3]);
  });

  test('reports a trap in a worker, and recovers on the next call', () => {
    using kernels = new Kernels<any>(binary, { threads: 2 });
    const address = kernels.heap.allocate(4 * 1000);
    expect(() => {
      for (let attempt = 0; attempt < 20_000; attempt++)
        kernels.parallel(kernels.exports.writeThreadIds, 1000, address, 1);
    }).toThrow(matchMiError('WORKER_FAILED', 'writeThreadIds failed: unreachable'));
    kernels.parallel(kernels.exports.writeThreadIds, 1000, address, -1);
    expect(kernels.heap.view(Int32Array, address, 1000)).not.toContain(0);
  });
});

describe('WorkQueue', () => {
  test('times out if a chunk is never finished', () => {
    const queue = new WorkQueue();
    queue.submitJob(0, 1, 1, 0, []);
    expect(queue.waitForCompletion(1, true)).toBe('worker timed out after 1 s with 1 chunks unfinished');
  });
});
