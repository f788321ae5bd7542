import { range } from '@mi/core';
import { type BufferPair, copyWithOddPadding, groupByLength, runInBatches } from '../engine/batches';
import { loadSpectra } from '../engine/spectra';
import { acquireWorkspace, allocatePerThread, type DspWorkspace } from '../engine/workspace';

// Long rows are split into tiles of about this many samples.
const TILE_LENGTH = 2 ** 15;

/** The minimum number of output samples per transform. */
export const MIN_HOP = 128;

/** Filters loaded for overlap-save: a transform of `fftSize` samples gives `hop` output samples. */
export interface FilterBank {
  fftSize: number;
  /** The number of taps on each side of the longest filter's center. */
  halfLength: number;
  hop: number;
  planAddress: number;
  gainsAddress: number;
}

function chooseFftSize(length: number, halfLength: number): number {
  const minSize = 2 ** Math.ceil(Math.log2(2 * halfLength + MIN_HOP));
  // The squared logarithm models the cache misses of large transforms.
  const estimateCost = (fftSize: number) =>
    Math.ceil(length / (fftSize - 2 * halfLength)) * fftSize * Math.log2(fftSize) ** 2;
  return range(6)
    .flatMap((step) => [minSize * 2 ** step, 1.25 * minSize * 2 ** step])
    .reduce((best, fftSize) => (estimateCost(fftSize) < estimateCost(best) ? fftSize : best));
}

/**
 * Copies the spectra of symmetric `filters` into `workspace`, at the best FFT size for rows of `length` samples.
 */
export function loadFilterBank(
  workspace: DspWorkspace,
  filters: readonly Float64Array[],
  length: number,
): FilterBank {
  const halfLength = Math.max(...filters.map((taps) => taps.length >> 1));
  const fftSize = chooseFftSize(length, halfLength);
  const spectra = loadSpectra(
    workspace,
    filters.map((real) => ({ real })),
    fftSize,
  );
  return { fftSize, halfLength, hop: fftSize - 2 * halfLength, ...spectra };
}

/** Convolves each input with symmetric `taps`, without delay. Both ends are padded by odd reflection. */
export function filterZeroPhase(pairs: readonly BufferPair[], taps: Float64Array): void {
  for (const [length, group] of groupByLength(pairs)) {
    using workspace = acquireWorkspace();
    const { fftSize, halfLength, hop, planAddress, gainsAddress } = loadFilterBank(workspace, [taps], length);
    const blockCount = Math.ceil(length / hop);
    const tileCount = Math.min(Math.ceil(length / TILE_LENGTH), blockCount);
    const blocksPerTile = Math.ceil(blockCount / tileCount);
    const tileLength = blocksPerTile * hop;
    const starts = range(Math.ceil(length / tileLength)).map((tileIndex) => tileIndex * tileLength);
    const scratchAddress = allocatePerThread(workspace, 8 * fftSize);
    runInBatches(workspace, {
      items: group.flatMap((pair) => starts.map((start) => ({ pair, start }))),
      inputLength: tileLength + 2 * halfLength,
      outputLength: tileLength,
      minBatchSize: 8,
      load: ({ pair, start }, input) => copyWithOddPadding(input, pair.input, start - halfLength, halfLength),
      launch(run, itemCount, inputAddress, outputAddress) {
        const batchBlockCount = itemCount * blocksPerTile;
        run(
          workspace.exports.filterFirBlocks,
          Math.ceil(batchBlockCount / 8),
          inputAddress,
          outputAddress,
          batchBlockCount,
          blocksPerTile,
          halfLength,
          planAddress,
          gainsAddress,
          scratchAddress,
        );
      },
      store: ({ pair, start }, output) => pair.output.set(output.subarray(0, length - start), start),
    });
  }
}
