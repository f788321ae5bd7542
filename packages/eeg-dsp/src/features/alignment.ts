import { range, readOptions, rule, toNdArray } from '@mi/core';
import type { BandCovariances } from '../epochs/trials';
import { computeMatrixPower, findDataSubspace } from '../linear-algebra/eigen';
import { applyCongruenceTransform, transformCovariancesInto } from '../linear-algebra/matrices';
import { computeMeanCovariance, getTrialCovariance, toCovariances } from './covariances';

/**
 * Applies Euclidean alignment (He and Wu 2020), so that subjects can be pooled: each band is whitened by the mean
 * covariance of a reference. A model that is fitted to aligned covariances accepts only aligned ones.
 *
 * @param covariances One subject's trials.
 * @param options `reference`: that subject's unaligned training trials. The default is `covariances`.
 * @returns The whitened covariances, with `aligned` set.
 * @throws `INVALID_INPUT` or `SHAPE_MISMATCH` if the reference has other channels, bands or alignment.
 */
export function alignCovariances(
  covariances: BandCovariances,
  options?: { reference?: BandCovariances },
): BandCovariances {
  const functionName = 'alignCovariances';
  const settings = readOptions(functionName, options, {
    reference: rule.required<BandCovariances>().optional(),
  });
  const input = toCovariances(functionName, covariances, {});
  const layout = { ...input, aligned: input.aligned === true };
  const reference = settings.reference ? toCovariances(functionName, settings.reference, layout) : input;
  const [trialCount, bandCount] = input.data.shape;
  const output = {
    ...input,
    aligned: true,
    data: toNdArray(new Float64Array(input.data.size), input.data.shape),
  };
  const axes = findDataSubspace(functionName, computeMeanCovariance(reference, range(bandCount))).vectors;
  for (let band = 0; band < bandCount; band++) {
    const subspaceMean = applyCongruenceTransform(axes, computeMeanCovariance(reference, [band]));
    transformCovariancesInto(
      applyCongruenceTransform(axes.transpose(), computeMatrixPower(subspaceMean, -0.5)),
      range(trialCount).map((trial) => ({
        input: getTrialCovariance(input, trial, band),
        output: getTrialCovariance(output, trial, band),
      })),
    );
  }
  return output;
}
