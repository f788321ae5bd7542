import {
  type Checked,
  type Envelope,
  MiError,
  type Migration,
  rule,
  type SavedScaler,
  Scaler,
} from '@mi/core';
import type { FitReport } from './batch/training';
import { type Axis, createAxesRule } from './data/axes';
import { Neurons } from './layer/neurons';
import { getPackedLength } from './layer/symmetric';
import { createLearner } from './online/create-learner';
import { createDensityRule, type Density } from './online/density';
import { type JointFilterState, JointLearner } from './online/joint-learner';
import type { GrowthEvent, Learner } from './online/learner';
import { NearestLearner } from './online/nearest-learner';
import { countBinValues, type RelevanceSums } from './online/relevance-monitor';
import type { Neuron } from './online/significance';
import { createGrowthRules, type GrowthOptions, selectUpdateRule } from './options';

/** Version 1 has only the nearest-neuron rule, and no setting that names it. Version 3 only adds optional fields. */
export const MIGRATIONS: Record<number, Migration> = {
  1: (fields) => ({ ...fields, settings: { ...(fields.settings as object), update: 'nearest' } }),
  2: (fields) => fields,
};

/** What regressors and classifiers both save. Neurons, the bias and the density are in scaled units. */
export interface SavedNetwork extends Envelope {
  inputScaler: SavedScaler;
  axes?: Axis[];
  /** With `axes`, while a block of `learn` steps is incomplete. */
  relevanceSums?: RelevanceSums;
  bias: number[];
  /** `covariance` is the lower triangle, row after row, over the center, the width and the weights. */
  neurons: (Neuron & { covariance?: number[] })[];
  /** With `update: 'joint'`, in place of the neurons' covariances. */
  jointFilter?: JointFilterState;
  density: Density;
  settings: Required<Omit<GrowthOptions, 'preset'>>;
  steps: number;
  history: GrowthEvent[];
  report: FitReport;
}

/** The state of a network. */
export interface NetworkParts {
  inputScaler: Scaler;
  axes?: Axis[];
  relevanceSums?: RelevanceSums;
  learner: Learner;
  report: FitReport;
}

/** Creates the rules for the fields that regressors and classifiers both save. */
export function createSavedNetworkRules() {
  const numbers = rule.array(rule.number());
  const count = rule.integer({ min: 0 });
  return {
    inputScaler: rule.required(),
    axes: createAxesRule().optional(),
    relevanceSums: rule
      .object({ rowCount: count, squaredError: rule.number({ min: 0 }), bins: numbers })
      .optional(),
    bias: numbers,
    neurons: rule.array(
      rule.object({
        center: numbers,
        width: rule.number({ min: 1e-12 }),
        weights: numbers,
        covariance: numbers.optional(),
      }),
    ),
    jointFilter: rule
      .object({
        covariance: numbers,
        errorVariance: rule.number({ min: 0 }),
        meanDistance: rule.number({ min: 0 }),
      })
      .optional(),
    density: rule.required(),
    settings: rule.object(createGrowthRules()),
    steps: count,
    history: rule.array(rule.object({ step: count, change: rule.oneOf(['added', 'pruned']), size: count })),
    report: rule.object({
      stopReason: rule.oneOf(['validation', 'maxNeurons', 'endOfData']),
      rows: count,
      added: count,
      pruned: count,
      trainingError: rule.number({ min: 0 }),
      ridge: rule.number({ above: 0 }).optional(),
      iterations: count.optional(),
      validationError: rule.number({ min: 0 }).optional(),
      errorsBySize: numbers.optional(),
    }),
  };
}

/** Rebuilds a network's state from validated fields. Throws `SHAPE_MISMATCH` if their lengths disagree. */
export function restoreNetwork(
  functionName: string,
  saved: Checked<ReturnType<typeof createSavedNetworkRules>>,
  outputCount: number,
): NetworkParts {
  const checkLength = (name: string, values: unknown[], length: number) => {
    if (values.length === length && length > 0) return;
    throw new MiError(
      'SHAPE_MISMATCH',
      functionName,
      `${name} must have ${length || 'at least 1'} entries, got ${values.length}`,
    );
  };
  const inputScaler = Scaler.fromJSON(saved.inputScaler);
  const featureCount = inputScaler.offset.length;
  checkLength('inputScaler.offset', [...inputScaler.offset], featureCount);
  if (saved.axes) checkLength('axes', saved.axes, featureCount);
  const { axes, relevanceSums, report } = saved;
  if (relevanceSums)
    checkLength('relevanceSums.bins', relevanceSums.bins, countBinValues(featureCount, outputCount));
  checkLength('bias', saved.bias, outputCount);
  const neurons = new Neurons(featureCount, Float64Array.from(saved.bias));
  if (saved.settings.update === 'joint')
    selectUpdateRule(functionName, saved.settings, featureCount, outputCount);
  const learner = createLearner(
    neurons,
    createDensityRule(featureCount).check(functionName, 'density', saved.density),
    saved.settings,
  );
  const { parameterCount } = neurons;
  for (const [index, { center, width, weights, covariance = [] }] of saved.neurons.entries()) {
    checkLength(`neurons[${index}].center`, center, featureCount);
    checkLength(`neurons[${index}].weights`, weights, outputCount);
    neurons.add([...center, width, ...weights]);
    if (!(learner instanceof NearestLearner)) continue;
    checkLength(`neurons[${index}].covariance`, covariance, getPackedLength(parameterCount));
    learner.covariances.push(Float64Array.from(covariance));
  }
  if (learner instanceof JointLearner) {
    rule.integer({ max: saved.settings.maxNeurons }).check(functionName, 'neurons.length', neurons.size);
    const state = rule.required<JointFilterState>().check(functionName, 'jointFilter', saved.jointFilter);
    checkLength(
      'jointFilter.covariance',
      state.covariance,
      getPackedLength(outputCount + neurons.size * parameterCount),
    );
    learner.setState(state);
  }
  learner.steps = saved.steps;
  learner.history = saved.history;
  return { inputScaler, axes, relevanceSums, learner, report };
}
