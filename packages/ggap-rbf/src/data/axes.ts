// Neurons are isotropic, so the relative scale of the features determines which ones they resolve.
import { quantile, rule } from '@mi/core';

/** The transform of one scaled feature before distances are computed. */
export interface Axis {
  /** The factor that is applied after `tails`. An uninformative feature has a small gain, which `learn` may raise. */
  gain: number;
  /** The term that is added after `gain`, so that raising the gain does not move the mean input. The default is 0. */
  offset?: number;
  /** Where present, the input becomes asinh((input - center) / width), which compresses long tails. */
  tails?: { center: number; width: number };
}

// The interquartile range of a normal or uniform column exceeds this fraction of its range.
const MAX_LONG_TAILED_IQR = 0.12;

/** Creates the rule for saved axes. */
export function createAxesRule() {
  const tails = rule.object({ center: rule.number(), width: rule.number({ min: 1e-12 }) });
  return rule.array(
    rule.object({
      gain: rule.number({ above: 0 }),
      offset: rule.number().optional(),
      tails: tails.optional(),
    }),
  );
}

/** Transforms row-major `inputs` in place. Without `axes` they are unchanged. */
export function applyAxes(inputs: Float64Array, axes: readonly Axis[] | undefined): Float64Array {
  for (let feature = 0; axes && feature < axes.length; feature++) {
    const { gain, offset = 0, tails } = axes[feature];
    for (let index = feature; index < inputs.length; index += axes.length)
      inputs[index] =
        offset + gain * (tails ? Math.asinh((inputs[index] - tails.center) / tails.width) : inputs[index]);
  }
  return inputs;
}

/** Returns the gain of a fully relevant feature, with which [0, 1] spans a length of 1. */
export function computeFullGain(tails: Axis['tails']): number {
  return tails
    ? 1 / (Math.asinh((1 - tails.center) / tails.width) + Math.asinh(tails.center / tails.width))
    : 1;
}

/** Returns an axis that compresses the tails of a column in [0, 1], or the identity if they are short. */
export function fitTailCompression(column: Float64Array): Axis {
  const sorted = column.toSorted();
  const [lowerQuartile, median, upperQuartile] = [0.25, 0.5, 0.75].map((fraction) =>
    quantile(sorted, fraction),
  );
  if (upperQuartile - lowerQuartile > MAX_LONG_TAILED_IQR || upperQuartile - lowerQuartile < 1e-9)
    return { gain: 1 };
  // A one-sided tail is compressed relative to the opposite bound, like a logarithm.
  const nearestBound = median < 0.5 ? 0 : 1;
  const isOneSided = Math.abs(median - nearestBound) < 2 * (upperQuartile - lowerQuartile);
  const center = isOneSided ? nearestBound : median;
  const width = Math.max(
    isOneSided ? Math.abs(median - nearestBound) / 8 : (upperQuartile - lowerQuartile) / 2,
    1e-9,
  );
  const tails = { center, width };
  return { gain: computeFullGain(tails), tails };
}
