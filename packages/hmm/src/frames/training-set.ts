import { describeValue, isList, MiError, median, range, rule } from '@mi/core';
import { Sequences } from '@mi/gmm/em';
import { MAX_STATE_COUNT } from '../chain/topology';
import type { FrameEncoder } from './frame-encoder';
import { type FrameFormat, readSequences } from './read-frames';

/** The options that annotate training sequences. */
export interface SequenceAnnotations {
  /** A weight from 0 to 1e12 per sequence. A weight of 2 is equivalent to two copies. The default is 1 for each. */
  sequenceWeights?: ArrayLike<number>;
  /**
   * The known states: per sequence, `null` or one entry per frame, which is a state index, or `null` or NaN where it is
   * unknown. The reported log-likelihood is then the joint one of the frames and these labels.
   */
  stateLabels?: readonly (ArrayLike<number | null> | null)[];
}

const MAX_SEQUENCE_WEIGHT = 1e12;
const CENTER_SAMPLE_SIZE = 1024;
// Weights frames unequally in a sort key, so that sequences with the same values in another order differ.
const KEY_DECAY = 0.99990123;

/** Returns the rules of {@link SequenceAnnotations}. */
export function createAnnotationRules() {
  return {
    sequenceWeights: rule.array(rule.number({ min: 0, max: MAX_SEQUENCE_WEIGHT })).optional(),
    stateLabels: rule.predicate<readonly unknown[]>('an array', Array.isArray).optional(),
  };
}

/**
 * Checks the length of each of `lists` that is an array.
 *
 * @throws `SHAPE_MISMATCH` unless it is `sequenceCount`.
 */
export function checkOnePerSequence(
  functionName: string,
  lists: Record<string, unknown>,
  sequenceCount: number,
): void {
  for (const [name, list] of Object.entries(lists)) {
    if (!isList(list) || list.length === sequenceCount) continue;
    const message = `${name} must have ${sequenceCount} entries, one per sequence, got ${list.length}`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
}

function readStateLabels(
  functionName: string,
  name: string,
  labels: unknown,
  frameCount: number,
): Float64Array {
  if (labels === null || labels === undefined) return new Float64Array(frameCount).fill(Number.NaN);
  if (!isList(labels) || labels.length !== frameCount) {
    const message = `${name} must be null or have ${frameCount} entries, one per frame, got ${describeValue(labels)}`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  return Float64Array.from(labels, (label, frame) => {
    if (label === null || label === undefined || Number.isNaN(label)) return Number.NaN;
    if (typeof label === 'number' && Number.isInteger(label) && label >= 0 && label < MAX_STATE_COUNT)
      return label;
    const message = `${name}[${frame}] must be a state index, or null where unknown, got ${describeValue(label)}`;
    throw new MiError('INVALID_OPTION', functionName, message);
  });
}

/**
 * Returns the decayed sum of one column of `values`. A missing value is replaced by an adjacent one, so that an offset
 * shifts the keys of all sequences of one length equally.
 */
function computeSortKey(values: Float64Array, columnCount: number, column: number): number {
  let firstObserved = column;
  while (Number.isNaN(values[firstObserved])) firstObserved += columnCount;
  let heldValue = values[firstObserved] ?? -Infinity;
  let key = 0;
  for (let index = column; index < values.length; index += columnCount) {
    if (!Number.isNaN(values[index])) heldValue = values[index];
    key = KEY_DECAY * key + heldValue;
  }
  return key;
}

/** Validated sequences with their weights and state labels. */
export class TrainingSet {
  constructor(
    readonly sequences: Sequences,
    /** The index of each sequence in the caller's list. */
    readonly inputIndices: readonly number[],
    /** Per sequence, each frame's state or NaN. */
    readonly stateLabels?: readonly Float64Array[],
  ) {}

  /**
   * Validates sequences and their annotations. Sequences of weight 0 are dropped.
   *
   * @throws `SHAPE_MISMATCH` unless annotations match the sequences; `INSUFFICIENT_DATA` if all weights are 0.
   */
  static read(
    functionName: string,
    input: unknown,
    format: FrameFormat,
    {
      sequenceWeights,
      stateLabels,
    }: { sequenceWeights?: readonly number[]; stateLabels?: readonly unknown[] },
  ): TrainingSet {
    const { columnCount, lengths, readFrames } = readSequences(functionName, input, format);
    checkOnePerSequence(functionName, { sequenceWeights, stateLabels }, lengths.length);
    const indices = range(lengths.length);
    const labels =
      stateLabels &&
      indices.map((index) =>
        readStateLabels(functionName, `stateLabels[${index}]`, stateLabels[index], lengths[index]),
      );
    const allData = new TrainingSet(
      new Sequences(columnCount, lengths, readFrames, sequenceWeights),
      indices,
      labels,
    );
    if (sequenceWeights === undefined) return allData;
    const retainedIndices = indices.filter((index) => sequenceWeights[index] > 0);
    if (retainedIndices.length > 0) return allData.selectSequences(retainedIndices);
    throw new MiError(
      'INSUFFICIENT_DATA',
      functionName,
      'sequenceWeights must have a positive entry, got only zeros',
    );
  }

  /** Returns one more than the highest state label, or 0 without labels. */
  countLabeledStates(): number {
    let count = 0;
    for (const labels of this.stateLabels ?? [])
      for (const label of labels) if (label >= count) count = label + 1;
    return count;
  }

  /** @throws `INVALID_OPTION` if a state label is not below `stateCount`. */
  checkStateLabels(functionName: string, stateCount: number): void {
    for (const [index, labels] of this.stateLabels?.entries() ?? []) {
      const frame = labels.findIndex((label) => label >= stateCount);
      if (frame < 0) continue;
      const message = `stateLabels[${this.inputIndices[index]}][${frame}] must be below the number of states (${stateCount}), got ${labels[frame]}`;
      throw new MiError('INVALID_OPTION', functionName, message);
    }
  }

  /** Returns the sequences at `indices`, in that order. */
  selectSequences(indices: readonly number[]): TrainingSet {
    const { sequences, inputIndices, stateLabels } = this;
    return new TrainingSet(
      sequences.selectSequences(indices),
      indices.map((index) => inputIndices[index]),
      stateLabels && indices.map((index) => stateLabels[index]),
    );
  }

  /** Returns the sequences in an order that depends on neither the input order nor the units, so that fits depend on neither. */
  toCanonicalOrder(): TrainingSet {
    const { columnCount, lengths, weights, readFrames } = this.sequences;
    const primaryKeys = lengths.map((_, index) => computeSortKey(readFrames(index), columnCount, 0));
    const secondaryKeys: number[][] = [];
    const getSecondaryKeys = (index: number) => {
      if (secondaryKeys[index]) return secondaryKeys[index];
      const frames = readFrames(index);
      const labels = this.stateLabels?.[index].map((label) => (Number.isNaN(label) ? -1 : label));
      const columnKeys = range(columnCount).map((column) => computeSortKey(frames, columnCount, column));
      secondaryKeys[index] = [...columnKeys, labels ? computeSortKey(labels, 1, 0) : 0, weights[index]];
      return secondaryKeys[index];
    };
    const breakTie = (a: number, b: number) => {
      const [first, second] = [getSecondaryKeys(a), getSecondaryKeys(b)];
      const position = first.findIndex((key, index) => key !== second[index]);
      return position < 0 ? 0 : first[position] - second[position];
    };
    const order = range(lengths.length).sort(
      (a, b) => lengths[b] - lengths[a] || primaryKeys[a] - primaryKeys[b] || breakTie(a, b),
    );
    return this.selectSequences(order);
  }

  /** Returns the median of each column in a sample of the frames, or 0 where the sample has no value. */
  measureColumnCenters(): Float64Array {
    const { columnCount } = this.sequences;
    const { frames } = this.sequences.sampleFrames(CENTER_SAMPLE_SIZE);
    return new Float64Array(columnCount).map((_, column) => {
      const values: number[] = [];
      for (let index = column; index < frames.length; index += columnCount)
        if (!Number.isNaN(frames[index])) values.push(frames[index]);
      return values.length > 0 ? median(values) : 0;
    });
  }

  /** Returns the rows that the kernels read, which end with the state label if there are labels. */
  encodeSequences(encoder: FrameEncoder): Sequences {
    const { sequences, stateLabels } = this;
    return new Sequences(
      encoder.rowLength + (stateLabels ? 1 : 0),
      sequences.lengths,
      (index) => encoder.encodeFrames(sequences.readFrames(index), undefined, stateLabels?.[index]),
      sequences.weights,
    );
  }
}
