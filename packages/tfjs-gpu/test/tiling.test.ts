import { createReplayable, runFusedKernel } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import type { Tile } from '../src/compute/gemm/problem';
import * as tiling from '../src/compute/gemm/tiling';
import { emulateSubgroupMatrices } from './subgroup-matrix-emulation';
import {
  expectBackendsToAgree,
  getGpuBackend,
  hasTestAdapter,
  overrideConfiguration,
  type Sampler,
  useTestBackend,
} from './support';

const WINDOW = { strides: [2, 1], padBefore: [1, 2], padAfter: [0, 1], dilations: [1, 2], relu: false };
const HALF_TOLERANCE = 2e-3;

const labelTiles = (tiles: Tile[]) =>
  tiles.map((tile) => [`${tile.rowCount} x ${tile.columnCount} x ${tile.innerCount}`, tile] as const);

/** Compiles as for a hardware adapter, with one tiling for all products. */
function forceTiling(tile: Tile, splitCount: number, minHalfFlopCount: number): void {
  overrideConfiguration({ minimizesCompilation: false, minHalfFlopCount });
  const spy = vi.spyOn(tiling, 'chooseTiling').mockReturnValue({ tile, splitCount });
  onTestFinished(() => spy.mockRestore());
}

/**
 * Runs a convolution whose products have more rows and columns than `tile`. The two gradients load each factor in both
 * memory orders, so large tiles, which compile slowly, omit the forward pass.
 */
function computeConvolutionPasses(sampler: Sampler, { columnCount }: Tile, gradientScale = 1): tf.Tensor[] {
  const outputChannelCount = columnCount + 5;
  const x = sampler.drawTensor([2, 13, 10, 21]);
  const filter = sampler.drawTensor([3, 2, 21, outputChannelCount]);
  const dy = tf.mul(sampler.drawTensor([2, 6, 11, outputChannelCount]), gradientScale);
  const gradients = runFusedKernel(
    'MiConvGrad',
    { dy, x, filter },
    { ...WINDOW, inputGradient: true },
  ) as tf.Tensor[];
  if (columnCount > 32) return gradients;
  return [
    ...gradients,
    runFusedKernel('MiConv', { x, filter, bias: sampler.drawTensor([outputChannelCount]) }, WINDOW),
  ];
}

describe('chooseTiling', () => {
  const filterGradientSize = { batchCount: 1, rowCount: 576, columnCount: 64, innerCount: 100_000 };

  test('splits a long sum over a small result', () => {
    expect(tiling.chooseTiling(filterGradientSize, false, 49_152).splitCount).toBeGreaterThan(16);
  });

  test('does not split a product with many tiles', () => {
    expect(
      tiling.chooseTiling({ ...filterGradientSize, rowCount: 100_000, innerCount: 576 }, false, 49_152)
        .splitCount,
    ).toBe(1);
  });

  test("respects the adapter's workgroup memory", () => {
    const { tile } = tiling.chooseTiling(
      { batchCount: 1, rowCount: 4096, columnCount: 4096, innerCount: 4096 },
      false,
      16_384,
    );
    expect(4 * tile.innerCount * (tile.rowCount + tile.columnCount)).toBeLessThan(16_384);
  });
});

describe.skipIf(!hasTestAdapter)('float32 tiles', () => {
  beforeAll(useTestBackend);

  test.each(labelTiles(tiling.FLOAT32_TILES))('%s agrees with the CPU backend', (_, tile) => {
    forceTiling(tile, tile.columnCount > 32 ? 1 : 3, Infinity);
    return expectBackendsToAgree((sampler) => computeConvolutionPasses(sampler, tile));
  });
});

describe.skipIf(!hasTestAdapter)('shaders with sizes compiled in', () => {
  beforeAll(useTestBackend);

  test('pooling and recurrence agree with the CPU backend', () => {
    overrideConfiguration({ minimizesCompilation: false });
    return expectBackendsToAgree(
      (sampler) => {
        const window = { size: [3, 2], strides: [2, 1], padBefore: [1, 0], padAfter: [1, 1] };
        const x = sampler.drawTensor([2, 7, 5, 4]);
        const y = runFusedKernel('MiMaxPool', { x }, window);
        const recurrent = sampler.drawTensor([5, 20]);
        const [hidden, cache] = runFusedKernel(
          'MiLstm',
          { gates: sampler.drawTensor([2, 3, 20]), recurrent },
          { reverse: true },
        );
        const gradients = runFusedKernel('MiLstmGrad', { dy: hidden, cache, recurrent }, { reverse: true });
        return [y, runFusedKernel('MiMaxPoolGrad', { x, y, dy: y }, window), hidden, ...gradients];
      },
      { tolerance: 1e-4 },
    );
  });
});

describe.skipIf(!hasTestAdapter)('mixed precision', () => {
  const smallestTile = tiling.FLOAT16_TILES.at(-1)!;

  beforeAll(async () => {
    await useTestBackend();
    const { native } = getGpuBackend().configuration.runtime.device;
    if (native.features.has('shader-f16')) return;
    const createShaderModule = native.createShaderModule.bind(native);
    native.createShaderModule = ({ code }) => createShaderModule({ code: emulateSubgroupMatrices(code) });
  });

  test.each(labelTiles(tiling.FLOAT16_TILES))('tile %s agrees with the CPU backend', (_, tile) => {
    // Compiling the emulation takes seconds per unrolled step, so large tiles get one.
    if (tile.columnCount > 32) forceTiling({ ...tile, innerCount: 16 }, 1, 0);
    else forceTiling(tile, 2, 0);
    return expectBackendsToAgree((sampler) => computeConvolutionPasses(sampler, tile), {
      tolerance: HALF_TOLERANCE,
    });
  });

  test.each([1e-12, 1e9])(
    'keeps gradients of magnitude %d, which float16 cannot represent',
    (gradientScale) => {
      forceTiling(smallestTile, 2, 0);
      return expectBackendsToAgree(
        (sampler) => computeConvolutionPasses(sampler, smallestTile, gradientScale),
        { tolerance: HALF_TOLERANCE },
      );
    },
  );

  test('uses the float16 copies that batch norm writes in a replayed step', async () => {
    forceTiling(smallestTile, 1, 0);
    const computeGradients = ({ x, filter, scale, dy }: tf.NamedTensorMap) => {
      const window = { strides: [], padBefore: [], padAfter: [], relu: false };
      const normalization = { epsilon: 1e-5, relu: true, batchStatistics: true, residual: false };
      const [y, mean, variance] = runFusedKernel('MiBatchNorm', { x, scale, offset: scale }, normalization);
      const [dx] = runFusedKernel('MiBatchNormGrad', { dy, x, y, scale, mean, variance }, normalization);
      const gradients = runFusedKernel(
        'MiConvGrad',
        { dy: dx, x: y, filter },
        { ...window, inputGradient: true, biasGradient: false },
      );
      return [runFusedKernel('MiConv', { x: y, filter }, window), gradients[0], gradients[2]!];
    };
    let dispatchCount = 0;
    await expectBackendsToAgree(
      (sampler) => {
        const [x, filter, scale, dy] = [[50, 16], [16, 16], [16], [50, 16]].map((shape) =>
          sampler.drawTensor(shape),
        );
        const inputs = { x, filter, scale, dy: tf.mul(dy, 1e-10) };
        using step = createReplayable(computeGradients);
        step.run(inputs);
        step.run(inputs);
        using dispatch = vi.spyOn(getGpuBackend().configuration.runtime.queue, 'dispatch');
        const outputs = step.run(inputs);
        dispatchCount = dispatch.mock.calls.length;
        return outputs;
      },
      { tolerance: HALF_TOLERANCE },
    );
    // Batch norm takes 2 dispatches and its gradient 3 with the scale; then 3 products, and 1 conversion of the filter.
    expect(dispatchCount).toBe(9);
  });
});
