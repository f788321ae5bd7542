import { Random } from '@mi/core';
import { GemmMode, Kernels } from '@mi/kernels';
import { describe, expect, test } from 'vitest';
import { binary } from './compile';

describe('gemm', () => {
  test.each([{ vectorBits: 128, relaxedSimd: false }, { vectorBits: 128 }, { vectorBits: 256 }])(
    'equals the integer product in every mode, without out-of-range writes, for %o',
    (options) => {
      const kernels = new Kernels<any>(binary, options);
      const random = new Random(2);
      const createIntegers = (length) => Float32Array.from({ length }, () => random.integer(9) - 4);
      for (let trial = 0; trial < 160; trial++) {
        const mode = trial % 8;
        const [m, n, k] = [
          [8, 40, 40],
          [8, 150, 300],
          [110, 20, 300],
          [30, 150, 30],
        ][(trial >> 3) % 4].map((maxSize) => 1 + random.integer(maxSize));
        const [aStride, bStride, cStride] = [
          mode & GemmMode.transposeA ? m : k,
          mode & GemmMode.transposeB ? k : n,
          n + 1,
        ].map((length) => (trial % 3 ? length : 512));
        const [a, b, c] = [Math.max(m, k) * aStride, Math.max(n, k) * bStride, (m + 1) * cStride].map(
          createIntegers,
        );
        const expected = c.slice();
        for (let row = 0; row < m; row++) {
          for (let column = 0; column < n; column++) {
            let sum = mode & GemmMode.accumulate ? c[row * cStride + column] : 0;
            for (let inner = 0; inner < k; inner++) {
              const left = a[mode & GemmMode.transposeA ? inner * aStride + row : row * aStride + inner];
              sum +=
                left * b[mode & GemmMode.transposeB ? column * bStride + inner : inner * bStride + column];
            }
            expected[row * cStride + column] = sum;
          }
        }
        kernels.heap.scope((arena) => {
          const [aAddress, bAddress, cAddress] = [a, b, c].map((values) => arena.copy(Float32Array, values));
          kernels.exports.gemm(
            mode,
            m,
            n,
            k,
            aAddress,
            4 * aStride,
            bAddress,
            4 * bStride,
            cAddress,
            4 * cStride,
            arena.allocate(2 ** 20),
          );
          const mismatchIndex = kernels.heap
            .view(Float32Array, cAddress, c.length)
            .findIndex((value, index) => value !== expected[index]);
          expect(mismatchIndex, `mode ${mode}, ${m} x ${n} x ${k}`).toBe(-1);
        });
      }
    },
  );
});
