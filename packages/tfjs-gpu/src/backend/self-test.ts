import { MiError, Random } from '@mi/core';
import type * as tf from '@tensorflow/tfjs';
import type { GpuBackend } from './backend';

/**
 * The matrix size per precision. 488 is above the threshold for float16 products, and neither is a multiple of a tile
 * size.
 */
const MATRIX_SIZES = { float32: 36, mixed: 488 };
const SAMPLE_COUNT = 256;
const DENSE_WINDOW = { strides: [], padBefore: [], padAfter: [] };

/**
 * Runs the three passes of a dense layer, and compares sampled results with sums on the host. The inputs are small
 * integers, so both precisions must be exact.
 * @throws UNAVAILABLE if a result differs, which indicates a driver defect.
 */
export async function runSelfTest(functionName: string, backend: GpuBackend): Promise<void> {
  const { precision } = backend.configuration;
  const size = MATRIX_SIZES[precision];
  const random = new Random();
  const drawInteger = (limit: number) => Math.floor(random.uniform(0, limit));
  const values = Float32Array.from({ length: size * size }, () => drawInteger(15) - 7);
  const matrix = {
    dataId: backend.write(values, [size, size], 'float32'),
    shape: [size, size],
    dtype: 'float32' as const,
  };
  const inputs = { x: matrix, filter: matrix, dy: matrix };
  const y = backend.runKernel('MiConv', inputs, DENSE_WINDOW) as tf.TensorInfo;
  const attributes = { ...DENSE_WINDOW, inputGradient: true, biasGradient: false };
  const [dFilter, dBias, dx] = backend.runKernel('MiConvGrad', inputs, attributes) as tf.TensorInfo[];
  const results = await Promise.all([y, dFilter, dx].map(({ dataId }) => backend.read(dataId))).finally(
    () => {
      for (const { dataId } of [matrix, y, dFilter, dBias, dx]) backend.disposeData(dataId);
    },
  );
  for (let sample = 0; sample < SAMPLE_COUNT; sample++) {
    const [row, column] = [drawInteger(size), drawInteger(size)];
    const expected = [0, 0, 0];
    for (let inner = 0; inner < size; inner++) {
      expected[0] += values[row * size + inner] * values[inner * size + column];
      expected[1] += values[inner * size + row] * values[inner * size + column];
      expected[2] += values[row * size + inner] * values[column * size + inner];
    }
    if (results.every((result, index) => result[row * size + column] === expected[index])) continue;
    const remedy = precision === 'mixed' ? 'use precision "float32"' : 'use the CPU backend';
    const message = `the adapter returned a wrong matrix product at precision "${precision}"; update its driver, or ${remedy}`;
    throw new MiError('UNAVAILABLE', functionName, message);
  }
}
