import { argMax, median } from '@mi/core';
import { readSpectrum, type Spectrum, selectBand } from './welch';

/** The power line frequencies, in hertz. */
export const MAINS_FREQUENCIES = [50, 60] as const;

const MIN_PROMINENCE = 2;

/**
 * Detects line noise: a peak, in the median channel, of at least twice the power of its sidebands.
 *
 * @param spectrum A result of `welch`.
 * @returns 50 or 60 Hz, or undefined if there is no such peak.
 * @throws `INVALID_INPUT`, `SHAPE_MISMATCH` or `NON_FINITE` for a malformed spectrum.
 */
export function findMains(spectrum: Spectrum): 50 | 60 | undefined {
  const { frequencies, rows } = readSpectrum('findMains', spectrum);
  const prominences = MAINS_FREQUENCIES.map((frequencyHz) =>
    median(
      rows.map((row) => {
        const peak = Math.max(0, ...selectBand(frequencies, row, [frequencyHz - 0.5, frequencyHz + 0.5]));
        // The stronger sideband is used, so that the roll-off of an earlier low-pass is not mistaken for a peak.
        const sidebands = [
          selectBand(frequencies, row, [frequencyHz - 4, frequencyHz - 2]),
          selectBand(frequencies, row, [frequencyHz + 2, frequencyHz + 4]),
        ];
        return peak / Math.max(...sidebands.map((sideband) => median(sideband) || 0)) || 0;
      }),
    ),
  );
  const bestIndex = argMax(prominences);
  return prominences[bestIndex] >= MIN_PROMINENCE ? MAINS_FREQUENCIES[bestIndex] : undefined;
}
