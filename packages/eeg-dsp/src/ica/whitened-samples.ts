import { sum } from '@mi/core';
import type { Matrix } from 'ml-matrix';
import { runInBatches } from '../engine/batches';
import type { DspWorkspace } from '../engine/workspace';
import { writeIcaJob } from '../generated/kernels';
import { addScaled, mirrorLowerTriangle, toMatrix, toRowMajor } from '../linear-algebra/matrices';

/** Means over the samples, for sources y. */
export interface Moments {
  /** The mean of ln cosh yᵢ, [componentCount]. */
  logCosh: Float64Array;
  /** The mean of tanh² yᵢ, [componentCount]. */
  tanhSquared: Float64Array;
  /** The mean of tanh(yᵢ) yⱼ, [componentCount, componentCount]. */
  products: Matrix;
  /** The mean of tanh²(yᵢ) yⱼ², if requested. */
  curvature?: Matrix;
}

/** A range of one segment's samples within a block. */
interface BlockPart {
  rows: Float64Array[];
  start: number;
  length: number;
}

// A multiple of FACTORS_PER_LOGARITHM in assembly/ica.ts.
const BLOCK_LENGTH = 240;
const MAX_SHARD_COUNT = 16;
// Below this many multiplications per pass, waking a worker takes longer than it saves.
const MIN_PARALLEL_MULTIPLICATION_COUNT = 2 ** 21;

function splitIntoBlocks(segments: Float64Array[][]): BlockPart[][] {
  const blocks: BlockPart[][] = [];
  let offset = 0;
  for (const rows of segments) {
    for (let start = 0; start < rows[0].length; ) {
      if (offset === 0) blocks.push([]);
      const length = Math.min(BLOCK_LENGTH - offset, rows[0].length - start);
      blocks[blocks.length - 1].push({ rows, start, length });
      start += length;
      offset = (offset + length) % BLOCK_LENGTH;
    }
  }
  return blocks;
}

function sumDeviations(row: Float64Array, origin: number): number {
  let total = 0;
  for (let index = 0; index < row.length; index++) total += row[index] - origin;
  return total;
}

/** The samples that ICA is fitted to, with their mean and covariance. */
export class CenteredSamples {
  readonly sampleCount: number;
  readonly means: Float64Array;
  readonly blocks: BlockPart[][];

  /** @param segments Per segment, one row per channel. */
  constructor(segments: Float64Array[][]) {
    this.sampleCount = sum(segments.map(([row]) => row.length));
    // Relative to its first sample, a flat channel is exactly 0 at any offset.
    this.means = Float64Array.from(
      segments[0],
      ([origin], channel) =>
        origin + sum(segments.map((rows) => sumDeviations(rows[channel], origin))) / this.sampleCount,
    );
    this.blocks = splitIntoBlocks(segments);
  }

  /** Copies a block as [channelCount, BLOCK_LENGTH]. It is padded with the means, which center to zero. */
  readonly loadBlock = (parts: BlockPart[], block: Float64Array): void => {
    for (let channel = 0; channel < this.means.length; channel++) {
      let end = channel * BLOCK_LENGTH;
      for (const { rows, start, length } of parts) {
        block.set(rows[channel].subarray(start, start + length), end);
        end += length;
      }
      block.fill(this.means[channel], end, (channel + 1) * BLOCK_LENGTH);
    }
  };

  /** Returns the covariance, [channelCount, channelCount]. */
  computeCovariance(workspace: DspWorkspace): Matrix {
    const channelCount = this.means.length;
    const covariance = new Float64Array(channelCount ** 2);
    const mark = workspace.getMark();
    const meansAddress = workspace.copyF64(this.means);
    runInBatches(workspace, {
      items: this.blocks,
      inputLength: channelCount * BLOCK_LENGTH,
      outputLength: covariance.length,
      minBatchSize: 2 * workspace.kernels.threads,
      load: this.loadBlock,
      launch: (run, itemCount, inputAddress, outputAddress) =>
        run(
          workspace.exports.sumBlockProducts,
          itemCount,
          inputAddress,
          outputAddress,
          channelCount,
          BLOCK_LENGTH,
          meansAddress,
        ),
      store: (_, products) => addScaled(covariance, products, 1 / this.sampleCount),
    });
    workspace.releaseTo(mark);
    return toMatrix(mirrorLowerTriangle(covariance), channelCount);
  }
}

/** Whitened Float32 samples, which stay in a workspace for all passes of a fit. */
export class WhitenedSamples {
  readonly #workspace: DspWorkspace;
  readonly #sampleCount: number;
  readonly #paddedComponentCount: number;
  readonly #shardCount: number;
  readonly #sumsLength: number;
  readonly #sumsAddress: number;
  readonly #unmixingAddress: number;
  readonly #jobAddress: number;

  /** @param whitening [componentCount, channelCount]. */
  constructor(workspace: DspWorkspace, samples: CenteredSamples, whitening: Matrix) {
    const { rows: componentCount, columns: channelCount } = whitening;
    const paddedComponentCount = 16 * Math.ceil(componentCount / 16);
    const blockCount = samples.blocks.length;
    const isParallel = samples.sampleCount * paddedComponentCount ** 2 >= MIN_PARALLEL_MULTIPLICATION_COUNT;
    const blocksPerShard = Math.ceil(blockCount / (isParallel ? MAX_SHARD_COUNT : 1));
    this.#workspace = workspace;
    this.#sampleCount = samples.sampleCount;
    this.#paddedComponentCount = paddedComponentCount;
    this.#shardCount = Math.ceil(blockCount / blocksPerShard);
    this.#sumsLength = 2 * paddedComponentCount * (paddedComponentCount + 1);
    this.#sumsAddress = workspace.allocateF64(this.#shardCount * this.#sumsLength);
    this.#unmixingAddress = workspace.zeros(4 * paddedComponentCount ** 2);
    this.#jobAddress = writeIcaJob(workspace, {
      samplesAddress: workspace.allocate(4 * blockCount * BLOCK_LENGTH * paddedComponentCount),
      transposedUnmixingAddress: this.#unmixingAddress,
      sumsAddress: this.#sumsAddress,
      sumsStride: 8 * this.#sumsLength,
      scratchAddress: workspace.allocate(
        workspace.kernels.threads * workspace.exports.getIcaScratchBytes(BLOCK_LENGTH, paddedComponentCount),
      ),
      blockCount,
      blocksPerShard,
      blockLength: BLOCK_LENGTH,
      paddedComponentCount,
      componentCount,
    });

    const meansAddress = workspace.copyF64(samples.means);
    const whiteningAddress = workspace.copyF64(toRowMajor(whitening));
    let firstBlockIndex = 0;
    runInBatches(workspace, {
      items: samples.blocks,
      inputLength: channelCount * BLOCK_LENGTH,
      minBatchSize: 2 * workspace.kernels.threads,
      load: samples.loadBlock,
      launch: (run, itemCount, inputAddress) => {
        run(
          workspace.exports.whitenBlocks,
          itemCount,
          inputAddress,
          firstBlockIndex,
          channelCount,
          meansAddress,
          whiteningAddress,
          this.#jobAddress,
        );
        firstBlockIndex += itemCount;
      },
      store() {},
    });
  }

  /** Computes the moments of the sources that the square matrix `unmixing` extracts. */
  computeMoments(unmixing: Matrix, includeCurvature: boolean): Moments {
    const workspace = this.#workspace;
    const paddedComponentCount = this.#paddedComponentCount;
    const componentCount = unmixing.rows;
    const transposed = workspace.heap.view(Float32Array, this.#unmixingAddress, paddedComponentCount ** 2);
    for (let row = 0; row < componentCount; row++) {
      for (let column = 0; column < componentCount; column++)
        transposed[column * paddedComponentCount + row] = unmixing.get(row, column);
    }
    workspace.kernels.parallel(
      workspace.exports.sumIcaMoments,
      this.#shardCount,
      this.#jobAddress,
      Number(includeCurvature),
    );

    const means = new Float64Array(this.#sumsLength - (includeCurvature ? 0 : paddedComponentCount ** 2));
    for (let shard = 0; shard < this.#shardCount; shard++) {
      const sums = workspace.viewF64(this.#sumsAddress + 8 * shard * this.#sumsLength, means.length);
      addScaled(means, sums, 1 / this.#sampleCount);
    }
    const readMatrix = (index: number) => {
      const start = (2 + index * paddedComponentCount) * paddedComponentCount;
      const padded = toMatrix(
        means.subarray(start, start + componentCount * paddedComponentCount),
        componentCount,
      );
      return padded.subMatrix(0, componentCount - 1, 0, componentCount - 1);
    };
    return {
      logCosh: means.subarray(0, componentCount),
      tanhSquared: means.subarray(paddedComponentCount, paddedComponentCount + componentCount),
      products: readMatrix(0),
      curvature: includeCurvature ? readMatrix(1) : undefined,
    };
  }
}
