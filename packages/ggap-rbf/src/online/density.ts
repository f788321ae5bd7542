import { computeScaledErfc, logSumExp, MiError, Rule, rule, sum } from '@mi/core';
import { EigenvalueDecomposition } from 'ml-matrix';

/** A density of the inputs: a box, independent normals, or a mixture of Gaussians with full covariances. */
export type Density =
  | { type: 'uniform'; low: number[]; high: number[] }
  | { type: 'normal'; means: number[]; variances: number[] }
  | { type: 'mixture'; weights: number[]; means: number[][]; covariances: number[][][] };

/** ln of the integral of exp(-|x - center|^2 / (2 variance)) p(x). `center` may have further entries after the features. */
export type LogOverlap = (center: Float64Array, variance: number) => number;

/** The rule of a {@link Density} over `featureCount` features. */
export function createDensityRule(featureCount: number): Rule<Density> {
  const createSizedRule = <Item>(item: Rule<Item>, length: number) =>
    new Rule((value, context) => {
      const items = rule.array(item).read(value, context);
      if (items.length === length) return items;
      throw new MiError(
        context.code,
        context.functionName,
        `${context.name} must have ${length} entries, got ${items.length}`,
      );
    });
  const vector = createSizedRule(rule.number(), featureCount);
  return new Rule((value, context): Density => {
    const createError = (message: string) =>
      new MiError(context.code, context.functionName, `${context.name}.${message}`);
    const createFieldContext = (name: string) => ({ ...context, name: `${context.name}.${name}` });
    const fields = rule.required<{ type?: unknown; weights?: unknown }>().read(value, context);
    const type = rule.oneOf(['uniform', 'normal', 'mixture']).read(fields.type, createFieldContext('type'));
    if (type === 'normal') {
      const variances = createSizedRule(rule.number({ min: 0 }), featureCount);
      return rule.object({ type: rule.oneOf([type]), means: vector, variances }).read(value, context);
    }
    if (type === 'uniform') {
      const box = rule.object({ type: rule.oneOf([type]), low: vector, high: vector }).read(value, context);
      if (box.low.some((low, index) => low > box.high[index])) throw createError('low must not exceed high');
      return box;
    }
    const weights = rule.array(rule.number({ min: 0 }));
    const checkedWeights = weights.read(fields.weights, createFieldContext('weights'));
    if (Math.abs(sum(checkedWeights) - 1) > 1e-6)
      throw createError(`weights must sum to 1, got ${sum(checkedWeights)}`);
    const means = createSizedRule(vector, checkedWeights.length);
    const covariances = createSizedRule(createSizedRule(vector, featureCount), checkedWeights.length);
    return rule.object({ type: rule.oneOf([type]), weights, means, covariances }).read(value, context);
  });
}

// A running product is moved into its logarithm before it can leave the range of a double.
const MIN_PRODUCT = 1e-100;

function createNormalOverlap(means: Float64Array, variances: Float64Array): LogOverlap {
  return (center, variance) => {
    let exponent = 0;
    let product = 1;
    for (let index = 0; index < means.length; index++) {
      const difference = center[index] - means[index];
      const precision = 1 / (variance + variances[index]);
      exponent -= difference * difference * precision;
      product *= variance * precision;
      if (product < MIN_PRODUCT) {
        exponent += Math.log(product);
        product = 1;
      }
    }
    return (exponent + Math.log(product)) / 2;
  };
}

/** The eigenvectors of a covariance, one after another, and the variance along each. */
function computePrincipalAxes(covariance: number[][]) {
  const { eigenvectorMatrix, realEigenvalues } = new EigenvalueDecomposition(covariance, {
    assumeSymmetric: true,
  });
  return {
    axes: Float64Array.from(eigenvectorMatrix.transpose().to1DArray()),
    variances: Float64Array.from(realEigenvalues, (value) => Math.max(value, 0)),
  };
}

/** Along a component's principal axes its covariance is diagonal, and the neuron is still isotropic. */
function createMixtureOverlap({
  weights,
  means,
  covariances,
}: Extract<Density, { type: 'mixture' }>): LogOverlap {
  const components = covariances.map(computePrincipalAxes).map(({ axes, variances }, index) => ({
    axes,
    mean: means[index],
    logWeight: Math.log(weights[index]),
    overlap: createNormalOverlap(new Float64Array(variances.length), variances),
  }));
  const rotated = new Float64Array(means[0].length);
  const terms = new Float64Array(components.length);
  return (center, variance) => {
    for (let component = 0; component < terms.length; component++) {
      const { axes, mean, logWeight, overlap } = components[component];
      for (let axis = 0, offset = 0; axis < rotated.length; axis++) {
        let projection = 0;
        for (let index = 0; index < rotated.length; index++)
          projection += axes[offset++] * (center[index] - mean[index]);
        rotated[axis] = projection;
      }
      terms[component] = logWeight + overlap(rotated, variance);
    }
    return logSumExp(terms);
  };
}

// Below this length, the difference of error functions loses more digits than the midpoint rule does.
const SHORT_INTERVAL = 1e-6;

/** ln of the mean of exp(-t^2) from `low` to `high`, accurate far into the tails. */
function computeLogMeanGaussian(low: number, high: number): number {
  const length = high - low;
  if (length < SHORT_INTERVAL) return -(((low + high) / 2) ** 2);
  if (high < 0) return computeLogMeanGaussian(-high, -low);
  const scale = Math.sqrt(Math.PI) / (2 * length);
  if (low > 0)
    return (
      Math.log(
        scale * (computeScaledErfc(low) - Math.exp(-length * (low + high)) * computeScaledErfc(high)),
      ) -
      low * low
    );
  return Math.log(
    scale *
      (2 - Math.exp(-low * low) * computeScaledErfc(-low) - Math.exp(-high * high) * computeScaledErfc(high)),
  );
}

function createUniformOverlap({ low, high }: Extract<Density, { type: 'uniform' }>): LogOverlap {
  return (center, variance) => {
    const scale = 1 / Math.sqrt(2 * variance);
    let total = 0;
    for (let index = 0; index < low.length; index++) {
      total += computeLogMeanGaussian(
        (low[index] - center[index]) * scale,
        (high[index] - center[index]) * scale,
      );
    }
    return total;
  };
}

/** A density's mean, and the mean squared distance of its inputs from that. */
export function computeMoments(density: Density): { mean: Float64Array; totalVariance: number } {
  if (density.type === 'normal')
    return { mean: Float64Array.from(density.means), totalVariance: sum(density.variances) };
  if (density.type === 'uniform') {
    const { low, high } = density;
    const mean = Float64Array.from(low, (start, index) => (start + high[index]) / 2);
    return { mean, totalVariance: sum(low.map((start, index) => (high[index] - start) ** 2 / 12)) };
  }
  const { weights, means, covariances } = density;
  const computeWeightedMean = (getValue: (component: number) => number) =>
    sum(weights.map((weight, component) => weight * getValue(component)));
  const mean = Float64Array.from(means[0], (_, index) =>
    computeWeightedMean((component) => means[component][index]),
  );
  const variances = mean.map((center, index) =>
    computeWeightedMean(
      (component) => covariances[component][index][index] + (means[component][index] - center) ** 2,
    ),
  );
  return { mean, totalVariance: sum(variances) };
}

/** Creates the function that integrates a Gaussian against `density`. */
export function createLogOverlap(density: Density): LogOverlap {
  if (density.type === 'uniform') return createUniformOverlap(density);
  if (density.type === 'mixture') return createMixtureOverlap(density);
  return createNormalOverlap(Float64Array.from(density.means), Float64Array.from(density.variances));
}
