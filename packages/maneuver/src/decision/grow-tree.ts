// Extremely randomized trees (Geurts, Ernst and Wehenkel 2006), on fixed-point features.
import { type Random, range } from '@mi/core';

/** A classification tree in breadth-first order: the children of the k-th split are nodes 2k + 1 and 2k + 2. */
export interface DecisionTree {
  /** Each node's feature index, or -1 for a leaf. */
  features: number[];
  /** For each split, the fixed-point value above which an input goes to the second child. */
  thresholds: number[];
  /** [leafCount, classCount] probabilities, in units of 1 / 250. */
  leaves: number[];
}

/** The training set of a forest. */
export interface TreeData {
  /** One array of fixed-point values per feature. */
  columns: Int16Array[];
  /** For each feature, the bit of the signal that it is computed from, or 0. */
  signalBits: number[];
  classIndices: Uint8Array;
  classCount: number;
}

interface Split {
  feature: number;
  threshold: number;
  purity: number;
}

export const LEAF_SCALE = 250;
const MAX_ROWS_PER_TREE = 8000;
const MIN_LEAF_ROWS = 3;
/** Leaves grow with the sample so that a tree has at most this many, which bounds the time of a prediction. */
const MAX_LEAF_COUNT = 1600;
/** Candidate splits are scored on at most this many of a node's rows. */
const MAX_SCORED_ROWS = 128;
/** The number of candidate splits per node, relative to the square root of the feature count. */
const CANDIDATE_FACTOR = 1.5;
/**
 * The probability that a signal is masked in one row for one tree. Its features are then 0, as if it were missing.
 * This makes the trees robust to the absence of any one signal, such as the indicator of a driver who never uses it.
 */
const SIGNAL_DROPOUT = 0.25;

/** Returns the sum of squared class counts over their total, which rises as the Gini impurity falls. */
function computePurity(counts: Int32Array, offset: number, classCount: number): number {
  let total = 0;
  let sumOfSquares = 0;
  for (let index = offset; index < offset + classCount; index++) {
    total += counts[index];
    sumOfSquares += counts[index] ** 2;
  }
  return sumOfSquares / total;
}

/** Grows trees on one training set. */
export class TreeGrower {
  /** Each feature's total decrease of the Gini impurity, over the trees so far. */
  readonly importances: Float64Array;
  readonly #data: TreeData;
  readonly #random: Random;
  readonly #candidateCount: number;
  readonly #minLeafRows: number;
  /** A permutation of the rows, in which each node is a range. */
  readonly #rows: Int32Array;
  /** For each row, the bits of the signals that are masked for the current tree. */
  readonly #maskedSignals: Int32Array;
  readonly #values: Int32Array;
  readonly #rightRows: Int32Array;
  /** [2, classCount]: the class counts of a node's two sides. */
  readonly #counts: Int32Array;

  constructor(data: TreeData, random: Random) {
    const rowCount = data.classIndices.length;
    this.importances = new Float64Array(data.columns.length);
    this.#data = data;
    this.#random = random;
    this.#candidateCount = Math.ceil(CANDIDATE_FACTOR * Math.sqrt(data.columns.length));
    this.#minLeafRows = Math.max(
      MIN_LEAF_ROWS,
      Math.ceil(Math.min(rowCount, MAX_ROWS_PER_TREE) / MAX_LEAF_COUNT),
    );
    this.#rows = Int32Array.from(range(rowCount));
    this.#maskedSignals = new Int32Array(rowCount);
    this.#values = new Int32Array(rowCount);
    this.#rightRows = new Int32Array(rowCount);
    this.#counts = new Int32Array(2 * data.classCount);
  }

  /** Grows one tree on a random subset of the rows. */
  growTree(): DecisionTree {
    const { classCount } = this.#data;
    const counts = this.#counts;
    const tree: DecisionTree = { features: [], thresholds: [], leaves: [] };
    const queue = [[0, this.#sampleRows()]];
    for (const [start, end] of queue) {
      const scoredEnd = Math.min(end, start + MAX_SCORED_ROWS);
      this.#countClasses(start, scoredEnd);
      const purity = computePurity(counts, 0, classCount);
      this.#countClasses(start, end);
      const isSplittable = end - start >= 2 * this.#minLeafRows && !counts.includes(end - start);
      const split = isSplittable ? this.#findSplit(start, scoredEnd) : undefined;
      tree.features.push(split?.feature ?? -1);
      if (split) {
        this.importances[split.feature] += ((split.purity - purity) * (end - start)) / (scoredEnd - start);
        const boundaryIndex = this.#partitionRows(split, start, end);
        tree.thresholds.push(split.threshold);
        queue.push([start, boundaryIndex], [boundaryIndex, end]);
        continue;
      }
      this.#countClasses(start, end);
      for (let index = 0; index < classCount; index++)
        tree.leaves.push(Math.round((LEAF_SCALE * counts[index]) / (end - start)));
    }
    return tree;
  }

  /** Moves a random sample of the rows to the front, and draws their masked signals. Returns the sample's size. */
  #sampleRows(): number {
    const rows = this.#rows;
    const bits = [...new Set(this.#data.signalBits)];
    const sampleSize = Math.min(rows.length, MAX_ROWS_PER_TREE);
    for (let index = 0; index < sampleSize; index++) {
      const otherIndex = index + Math.floor(this.#random.uniform() * (rows.length - index));
      const row = rows[otherIndex];
      rows[otherIndex] = rows[index];
      rows[index] = row;
      let maskedSignals = 0;
      for (const bit of bits) if (this.#random.uniform() < SIGNAL_DROPOUT) maskedSignals |= bit;
      this.#maskedSignals[row] = maskedSignals;
    }
    return sampleSize;
  }

  #countClasses(start: number, end: number): void {
    const { classIndices } = this.#data;
    const rows = this.#rows;
    const counts = this.#counts;
    for (let index = 0; index < counts.length; index++) counts[index] = 0;
    for (let index = start; index < end; index++) counts[classIndices[rows[index]]]++;
  }

  #gatherValues(feature: number, start: number, end: number): void {
    const column = this.#data.columns[feature];
    const bit = this.#data.signalBits[feature];
    const rows = this.#rows;
    const values = this.#values;
    const maskedSignals = this.#maskedSignals;
    for (let index = start; index < end; index++) {
      const row = rows[index];
      const maskedBit = maskedSignals[row] & bit;
      // All ones unless the signal is masked. A branch here would be mispredicted often.
      values[index] = column[row] & ~((maskedBit | -maskedBit) >> 31);
    }
  }

  /** Returns the best of `#candidateCount` random splits, or `undefined` if none leaves enough rows on both sides. */
  #findSplit(start: number, end: number): Split | undefined {
    const { columns, classIndices, classCount } = this.#data;
    const rows = this.#rows;
    const values = this.#values;
    const counts = this.#counts;
    let best: Split | undefined;
    for (let candidate = 0; candidate < this.#candidateCount; candidate++) {
      const feature = Math.floor(this.#random.uniform() * columns.length);
      this.#gatherValues(feature, start, end);
      let min = values[start];
      let max = min;
      for (let index = start + 1; index < end; index++) {
        const belowMin = values[index] - min;
        const aboveMax = max - values[index];
        min += belowMin & (belowMin >> 31);
        max -= aboveMax & (aboveMax >> 31);
      }
      if (min === max) continue;
      const threshold = min + Math.floor(this.#random.uniform() * (max - min));
      let rightCount = 0;
      for (let index = 0; index < counts.length; index++) counts[index] = 0;
      for (let index = start; index < end; index++) {
        const side = (threshold - values[index]) >>> 31;
        rightCount += side;
        counts[side * classCount + classIndices[rows[index]]]++;
      }
      if (rightCount < this.#minLeafRows || end - start - rightCount < this.#minLeafRows) continue;
      const purity = computePurity(counts, 0, classCount) + computePurity(counts, classCount, classCount);
      if (!best || purity > best.purity) best = { feature, threshold, purity };
    }
    return best;
  }

  /** A stable partition, so that the first rows of each child are a random sample of it. Returns the boundary. */
  #partitionRows({ feature, threshold }: Split, start: number, end: number): number {
    const rows = this.#rows;
    const rightRows = this.#rightRows;
    this.#gatherValues(feature, start, end);
    let boundaryIndex = start;
    let rightCount = 0;
    for (let index = start; index < end; index++) {
      const side = (threshold - this.#values[index]) >>> 31;
      rows[boundaryIndex] = rightRows[rightCount] = rows[index];
      boundaryIndex += 1 - side;
      rightCount += side;
    }
    for (let index = 0; index < rightCount; index++) rows[boundaryIndex + index] = rightRows[index];
    return boundaryIndex;
  }
}
