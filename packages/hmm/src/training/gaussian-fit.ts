import type { FitReport } from '@mi/gmm';
import { createGaussianEstimator, type GaussianEmissions } from '../emissions/gaussian';
import type { TrainingSet } from '../frames/training-set';
import type { HmmParameters } from '../models/parameters';
import { runBaumWelch } from './baum-welch';
import type { TrainingSettings } from './options';

/**
 * Runs the Baum-Welch algorithm with Gaussian mixture emissions.
 *
 * @param data In canonical order.
 * @param scale The typical deviation of each column.
 */
export function fitGaussianHmm(
  functionName: string,
  data: TrainingSet,
  settings: TrainingSettings,
  scale: readonly number[],
  init?: HmmParameters<GaussianEmissions>,
): { model: HmmParameters<GaussianEmissions>; report: FitReport } {
  return runBaumWelch({
    functionName,
    data,
    settings,
    scale,
    init,
    createEstimator: (context) => createGaussianEstimator(context, settings),
  });
}
