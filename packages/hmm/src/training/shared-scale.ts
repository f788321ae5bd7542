import { mean, range, sum } from '@mi/core';
import type { TrainingSet } from '../frames/training-set';
import { resolveScale } from './baum-welch';
import { fitGaussianHmm } from './gaussian-fit';
import type { TrainingSettings } from './options';

// The maximum scale, in cluster deviations. It is lower than that of `limitScale`, because class models have a stronger prior.
const MAX_CLUSTER_DEVIATIONS = 5;
// With fewer frames per Gaussian, clusters are narrow by chance.
const MIN_FRAMES_PER_GAUSSIAN = 10;
// Clusters narrower than this fraction of the scale are repetitions of single values.
const DISCRETE_VALUE_THRESHOLD = 1e-5;

/**
 * Returns the scale that several class models share: the `scale` option, or else that of all the data, but at most a few
 * deviations of the initial clusters. Otherwise the distance between remote classes would, through the prior, widen the
 * Gaussians of adjacent ones.
 *
 * @param allData The data of all classes.
 * @param classData The data of each class, in canonical order.
 */
export function computeSharedScale(
  functionName: string,
  allData: TrainingSet,
  classData: TrainingSet[],
  settings: TrainingSettings,
): readonly number[] {
  const scale = resolveScale(functionName, allData.toCanonicalOrder().sequences, settings.scale);
  if (settings.scale) return scale;
  const initializationOnly = {
    ...settings,
    maxIterations: 0,
    restarts: 1,
    prior: 0,
    varianceFloor: 1e-12,
    onProgress: undefined,
  };
  const models = classData.map((data) => fitGaussianHmm(functionName, data, initializationOnly, scale).model);
  const classMixtures = models.map(({ emissions }) => emissions.mixtures);
  const gaussianCount = mean(classMixtures.map(({ layout }) => layout.gaussianCount));
  if (mean(classData.map(({ sequences }) => sequences.frameCount)) < MIN_FRAMES_PER_GAUSSIAN * gaussianCount)
    return scale;
  return scale.map((columnScale, column) => {
    const dimension = models[0].encoder.observedColumns.indexOf(column);
    if (dimension < 0) return columnScale;
    const variances = classMixtures.map((mixtures) => {
      const { gaussianCount, stateCount, covarianceFormat } = mixtures.layout;
      const getVariance = (gaussian: number) =>
        mixtures.getCovariance(gaussian)[dimension * covarianceFormat.diagonalStride];
      return (
        sum(
          range(gaussianCount).map((gaussian) => mixtures.weights.values[gaussian] * getVariance(gaussian)),
        ) / stateCount
      );
    });
    const deviation = Math.sqrt(mean(variances));
    return deviation < DISCRETE_VALUE_THRESHOLD * columnScale
      ? columnScale
      : Math.min(columnScale, MAX_CLUSTER_DEVIATIONS * deviation);
  });
}
