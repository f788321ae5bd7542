import {
  type Array2d,
  type Array3d,
  countElements,
  describeValue,
  type Label,
  MiError,
  mean,
  median,
  type NdArray,
  type Rule,
  readOptions,
  rowsOf,
  rule,
  softmax,
  sum,
  toDense,
  toNdArray,
} from '@mi/core';
import {
  assertOutputFields,
  averageBySubject,
  averageRows,
  groupVotes,
  readVotes,
  type TeacherOutputs,
  type TrialIds,
  type Vote,
} from './votes';

/** The methods that combine the subjects' votes on a stimulus. */
export const CONSENSUS_METHODS = ['logits', 'probabilities', 'median', 'reliability'] as const;

/** One of {@link CONSENSUS_METHODS}. */
export type ConsensusMethod = (typeof CONSENSUS_METHODS)[number];

/** Options of {@link consensusSoftLabels}. */
export interface ConsensusOptions {
  /** T of equation 10. A higher value gives flatter soft labels. 2 by default, as in `hintonLoss`. */
  temperature?: number;
  /**
   * - `'logits'` (the default, and the paper's): the softmax of the mean logits.
   * - `'probabilities'`: the mean of the trials' softmaxes, which bounds the influence of one overconfident trial.
   * - `'median'`: the median of the subjects' centered logits, which is robust to a minority of outliers.
   * - `'reliability'`: the mean of the logits, weighted by `reliability`. The default if that option is set.
   */
  method?: ConsensusMethod;
  /** Each subject's weight, as `subjectReliability` returns it. */
  reliability?: ReadonlyMap<Label, number>;
}

/** A teacher's features for each trial. All must come from one teacher, since two teachers' spaces are unrelated. */
export interface TeacherFeatures<Id extends Label = Label> extends TrialIds<Id> {
  /** [trialCount, featureCount] or [trialCount, frameCount, featureCount]. */
  features: Array2d | Array3d;
}

/** Creates the validation rule of every distillation `temperature` option. */
export function createTemperatureRule(): Rule<number> {
  return rule.number({ above: 0 }).default(2);
}

function createMethodRules(options?: ConsensusOptions) {
  return {
    method: rule.oneOf(CONSENSUS_METHODS).default(options?.reliability ? 'reliability' : 'logits'),
    reliability: rule.predicate<Map<Label, number>>('a Map', (value) => value instanceof Map).optional(),
  };
}

/** Validates the reliability options, and returns a function that averages the subjects' votes on one stimulus. */
function createVoteAverager(
  functionName: string,
  { method, reliability }: ConsensusOptions,
  { subjects }: TrialIds,
): (votes: Vote[]) => Float64Array {
  if (method !== 'reliability') {
    if (!reliability) return (votes) => averageRows(averageBySubject(votes));
    const message = `options.reliability requires method "reliability", got ${describeValue(method)}`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  if (!reliability || !subjects) {
    const missing = reliability
      ? 'outputs.subjects'
      : 'options.reliability, which subjectReliability returns';
    const message = `method "reliability" requires options.reliability and outputs.subjects; missing: ${missing}`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  return (votes) => {
    const weights = votes.map(({ subject }) =>
      rule
        .number({ min: 0 })
        .check(functionName, `reliability of subject ${describeValue(subject)}`, reliability.get(subject)),
    );
    return averageRows(averageBySubject(votes), sum(weights) > 0 ? weights : undefined);
  };
}

function computeColumnMedians(rows: Float64Array[]): Float64Array {
  return rows[0].map((_, column) => median(rows.map((row) => row[column])));
}

function centerRow(row: Float64Array): Float64Array {
  const rowMean = mean(row);
  return row.map((value) => value - rowMean);
}

/**
 * Computes equation 10 with subject consensus: one distribution over the classes per stimulus.
 *
 * @param outputs The teacher's logits, with each trial's stimulus and optionally its subject.
 * @returns [classCount] probabilities for each stimulus that has a trial.
 * @throws `SHAPE_MISMATCH`, `NON_FINITE` or `INVALID_INPUT` for invalid outputs; `INVALID_OPTION`.
 * @example
 * consensusSoftLabels({ logits: [[2, 0], [1, 1]], stimuli: ['a', 'a'] }, { temperature: 2 }).get('a');
 */
export function consensusSoftLabels<Id extends Label>(
  outputs: TeacherOutputs<Id>,
  options?: ConsensusOptions,
): Map<Id, Float64Array> {
  const functionName = 'consensusSoftLabels';
  const { temperature, ...settings } = readOptions(functionName, options, {
    temperature: createTemperatureRule(),
    ...createMethodRules(options),
  });
  const votesByStimulus = readVotes(functionName, outputs);
  const averageVotes = createVoteAverager(functionName, settings, outputs);
  const toProbabilities = (logits: Float64Array) => softmax(logits, temperature);
  const combineVotes = (votes: Vote[]) => {
    if (settings.method === 'probabilities')
      return averageRows(votes.map(({ trials }) => averageRows(trials.map(toProbabilities))));
    // Logits are defined up to a constant, which would otherwise decide whose value is the median.
    if (settings.method === 'median')
      return toProbabilities(computeColumnMedians(averageBySubject(votes).map(centerRow)));
    return toProbabilities(averageVotes(votes));
  };
  return new Map(Array.from(votesByStimulus, ([stimulus, votes]) => [stimulus, combineVotes(votes)]));
}

/**
 * Computes the subject consensus of a teacher's features: each subject's mean over its trials, combined over subjects.
 *
 * @param outputs The teacher's features, with each trial's stimulus and optionally its subject.
 * @param options `'median'` takes the element-wise median over subjects and `'reliability'` their weighted mean. The
 * other methods take their mean.
 * @returns [featureCount] or [frameCount, featureCount] for each stimulus that has a trial.
 * @throws `SHAPE_MISMATCH`, `NON_FINITE` or `INVALID_INPUT` for invalid outputs; `INVALID_OPTION`.
 */
export function computeConsensusFeatures<Id extends Label>(
  outputs: TeacherFeatures<Id>,
  options?: Omit<ConsensusOptions, 'temperature'>,
): Map<Id, NdArray> {
  const functionName = 'computeConsensusFeatures';
  const settings = readOptions(functionName, options, createMethodRules(options));
  assertOutputFields(functionName, outputs, 'features');
  const { data, shape } = toDense(functionName, 'features', outputs.features, { rank: [2, 3] });
  const [trialCount, ...featureShape] = shape;
  const rows = rowsOf({ data, shape: [trialCount, countElements(featureShape)] });
  const averageVotes = createVoteAverager(functionName, settings, outputs);
  return new Map(
    Array.from(groupVotes(functionName, rows, outputs), ([stimulus, votes]) => {
      const consensus =
        settings.method === 'median' ? computeColumnMedians(averageBySubject(votes)) : averageVotes(votes);
      return [stimulus, toNdArray(consensus, featureShape)];
    }),
  );
}
