// Computes the covariances and amplitudes of cleaned windows, before alignment.
import { averageBins } from '../erp/amplitudes';
import { computeFilteredCovariances, designBandFilters } from '../features/covariances';
import type { Band } from '../filters/band';
import { shrinkInPlace } from '../linear-algebra/matrices';
import type { DecoderPipeline } from './state';

/** The measurements of one window. Matrices are row-major. */
export interface Measurement {
  /** Whether no channel varies, as when an amplifier is disconnected. */
  isFlat: boolean;
  /** The covariance in the pipeline's band, shrunk to full rank, [channelCount, channelCount]. */
  covariance: Float64Array;
  /** The covariance in each band of FBCSP, if it is used. */
  bandCovariances: Float64Array[];
  /** The mean voltage per time bin, [channelCount, binCount]. */
  amplitudes: Float64Array;
}

// Makes covariances positive definite after an average reference, interpolation or ICA, whose ranks differ by subject.
const COVARIANCE_SHRINKAGE = 0.01;
// The largest difference between consecutive samples of a flat row, in microvolts.
// It is above the filters' rounding error, and below the variation of EEG that is given in volts.
const MAX_FLAT_STEP = 1e-8;

function isFlatRow(row: Float64Array): boolean {
  return row.every((value, index) => index === 0 || Math.abs(value - row[index - 1]) < MAX_FLAT_STEP);
}

/**
 * Creates the function that measures a batch of windows, each one row per channel.
 *
 * @param fbcspBands The bands of FBCSP, or none.
 */
export function createMeasurer(
  pipeline: DecoderPipeline,
  fbcspBands: readonly Band[],
): (windows: Float64Array[][]) => Measurement[] {
  const filters = designBandFilters('EegDecoder', [pipeline.band, ...fbcspBands], pipeline.sampleRate);
  const matrixLength = pipeline.channels.length ** 2;
  return (windows) => {
    const data = computeFilteredCovariances(windows, filters);
    return windows.map((rows, index) => {
      const [covariance, ...bandCovariances] = filters.map((_, band) =>
        data.subarray((index * filters.length + band) * matrixLength).subarray(0, matrixLength),
      );
      return {
        isFlat: rows.every(isFlatRow),
        covariance: shrinkInPlace(covariance, COVARIANCE_SHRINKAGE),
        bandCovariances,
        amplitudes: averageBins(rows, pipeline.binCount),
      };
    });
  };
}
