import {
  type Array2d,
  groupIndicesByLabel,
  type Label,
  MiError,
  range,
  readFields,
  readLabels,
  rowsOf,
  rule,
  sum,
  toDense,
} from '@mi/core';

/** The identifiers of a teacher's trials. */
export interface TrialIds<Id extends Label = Label> {
  /** The stimulus (the clip) of each trial. */
  stimuli: ArrayLike<Id>;
  /** The subject of each trial. With it, each subject has one vote per stimulus; without it, each trial has one vote. */
  subjects?: ArrayLike<Label>;
}

/** A teacher's logits for each trial. A missing trial has no row. */
export interface TeacherOutputs<Id extends Label = Label> extends TrialIds<Id> {
  /** [trialCount, classCount]. */
  logits: Array2d;
}

/** One subject's trials of one stimulus. */
export interface Vote {
  subject: Label;
  /** One row of logits or features per trial. */
  trials: Float64Array[];
}

/** Throws unless `outputs` has the field `valueField`, `stimuli` and optionally `subjects`, and no other. */
export function assertOutputFields(functionName: string, outputs: unknown, valueField: string): void {
  const rules = {
    [valueField]: rule.required(),
    stimuli: rule.required(),
    subjects: rule.required().optional(),
  };
  readFields(outputs, rules, { functionName, name: 'outputs', code: 'INVALID_INPUT' });
}

/** Groups one row per trial by stimulus, then by subject. */
export function groupVotes<Id extends Label>(
  functionName: string,
  rows: Float64Array[],
  trialIds: TrialIds<Id>,
): Map<Id, Vote[]> {
  const stimuli = readLabels(functionName, 'stimuli', trialIds.stimuli, rows.length);
  const subjects = trialIds.subjects
    ? readLabels(functionName, 'subjects', trialIds.subjects, rows.length)
    : range(rows.length);

  const votesByStimulus = new Map<Id, Vote[]>();
  for (const [stimulus, trialIndices] of groupIndicesByLabel(stimuli)) {
    const indicesBySubject = groupIndicesByLabel(trialIndices.map((trialIndex) => subjects[trialIndex]));
    const votes = Array.from(indicesBySubject, ([subject, indices]) => ({
      subject,
      trials: indices.map((index) => rows[trialIndices[index]]),
    }));
    votesByStimulus.set(stimulus, votes);
  }
  return votesByStimulus;
}

/** Validates a teacher's logits and groups them by stimulus, then by subject. */
export function readVotes<Id extends Label>(
  functionName: string,
  outputs: TeacherOutputs<Id>,
): Map<Id, Vote[]> {
  assertOutputFields(functionName, outputs, 'logits');
  const logits = toDense(functionName, 'logits', outputs.logits, { rank: 2 });
  const [trialCount, classCount] = logits.shape;
  if (trialCount > 0 && classCount < 2) {
    throw new MiError(
      'SHAPE_MISMATCH',
      functionName,
      `logits must have at least 2 classes, got ${classCount}`,
    );
  }
  return groupVotes(functionName, rowsOf(logits), outputs);
}

/** Returns the weighted mean of rows of equal length. The weights are equal by default. */
export function averageRows(rows: Float64Array[], weights = rows.map(() => 1)): Float64Array {
  const totalWeight = sum(weights);
  const average = new Float64Array(rows[0].length);
  for (const [rowIndex, row] of rows.entries()) {
    const fraction = weights[rowIndex] / totalWeight;
    for (let column = 0; column < average.length; column++) average[column] += row[column] * fraction;
  }
  return average;
}

/** Returns each subject's mean over its trials. */
export function averageBySubject(votes: Vote[]): Float64Array[] {
  return votes.map(({ trials }) => averageRows(trials));
}
