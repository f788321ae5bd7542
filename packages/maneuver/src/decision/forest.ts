import { clamp, MiError, Random, range, rule } from '@mi/core';
import { type DecisionTree, LEAF_SCALE, TreeGrower } from './grow-tree';
import type { WeightedRow } from './logistic-regression';

/** Options of {@link Forest.fit}. */
export interface ForestOptions {
  classCount: number;
  treeCount: number;
  /** For each input that trees may split on, the index of its signal, or -1. These are the first inputs of a row. */
  signalIndices: readonly number[];
  seed: number;
}

const FIXED_POINT_SCALE = 1024;
const MAX_FIXED_POINT = 2 ** 15 - 1;
/** A correction moves each leaf that it reaches by this fraction toward its class. */
const LEARNING_RATE = 0.25;
// A packed node is two words: the threshold above the feature index, and the offset of the first child. For a leaf, the
// second word is the bitwise complement of the offset of its probabilities.
const NODE_SIZE = 2;
const FEATURE_BITS = 16;
const FEATURE_MASK = 2 ** FEATURE_BITS - 1;

const toFixedPoint = (value: number) =>
  clamp(Math.floor(value * FIXED_POINT_SCALE + 0.5) | 0, -MAX_FIXED_POINT, MAX_FIXED_POINT);

/** Creates the rule of a forest's saved trees. */
export const createTreesRule = () =>
  rule.array(
    rule.object({
      features: rule.array(rule.integer({ min: -1 })),
      thresholds: rule.array(rule.integer({ min: -MAX_FIXED_POINT, max: MAX_FIXED_POINT })),
      leaves: rule.array(rule.integer({ min: 0, max: LEAF_SCALE })),
    }),
  );

function isValidTree(
  { features, thresholds, leaves }: DecisionTree,
  inputCount: number,
  classCount: number,
): boolean {
  let splitCount = 0;
  for (const [node, feature] of features.entries()) {
    if (feature >= inputCount || node > 2 * splitCount) return false;
    if (feature >= 0) splitCount++;
  }
  return (
    features.length === 2 * splitCount + 1 &&
    thresholds.length === splitCount &&
    leaves.length === (splitCount + 1) * classCount
  );
}

/** An ensemble of extremely randomized trees, packed for prediction without allocation. */
export class Forest {
  readonly #trees: readonly DecisionTree[];
  readonly #classCount: number;
  readonly #nodes: Int32Array;
  readonly #roots: Int32Array;
  readonly #leaves: Uint8Array;
  readonly #inputs: Int32Array;
  readonly #activeNodes: Int32Array;
  readonly #leafOffsets: Int32Array;

  /** Packs trees. Throws `SHAPE_MISMATCH` for a malformed one. */
  constructor(trees: readonly DecisionTree[], inputCount: number, classCount: number) {
    const invalidIndex = trees.findIndex((tree) => !isValidTree(tree, inputCount, classCount));
    if (trees.length === 0) throw new MiError('SHAPE_MISMATCH', 'Forest', 'forest must have at least 1 tree');
    if (invalidIndex >= 0) {
      const message = `forest[${invalidIndex}] must be a complete binary tree over ${inputCount} inputs and ${classCount} classes`;
      throw new MiError('SHAPE_MISMATCH', 'Forest', message);
    }
    const nodes: number[] = [];
    let leafCount = 0;
    this.#roots = Int32Array.from(trees, ({ features, thresholds }) => {
      const root = nodes.length;
      let splitCount = 0;
      for (const feature of features) {
        if (feature < 0) nodes.push(0, ~(classCount * leafCount++));
        else
          nodes.push(
            (thresholds[splitCount] << FEATURE_BITS) | feature,
            root + NODE_SIZE * (2 * splitCount++ + 1),
          );
      }
      return root;
    });
    this.#trees = trees;
    this.#classCount = classCount;
    this.#nodes = Int32Array.from(nodes);
    this.#leaves = new Uint8Array(trees.flatMap(({ leaves }) => leaves));
    this.#inputs = new Int32Array(inputCount);
    this.#activeNodes = new Int32Array(trees.length);
    this.#leafOffsets = new Int32Array(trees.length);
  }

  /** Grows a forest on rows of finite, roughly standardized inputs. Also returns each input's total impurity decrease. */
  static fit(
    rows: readonly Omit<WeightedRow, 'weight'>[],
    { classCount, treeCount, signalIndices, seed }: ForestOptions,
  ) {
    const columns = signalIndices.map(() => new Int16Array(rows.length));
    for (const [row, { inputs }] of rows.entries()) {
      for (let column = 0; column < columns.length; column++)
        columns[column][row] = toFixedPoint(inputs[column]);
    }
    const data = {
      columns,
      signalBits: signalIndices.map((signal) => (signal < 0 ? 0 : 1 << (signal % 32))),
      classIndices: Uint8Array.from(rows, ({ classIndex }) => classIndex),
      classCount,
    };
    const grower = new TreeGrower(data, new Random(seed));
    const trees = range(treeCount).map(() => grower.growTree());
    return { forest: new Forest(trees, rows[0].inputs.length, classCount), importances: grower.importances };
  }

  /** Writes the mean of the trees' class probabilities for one row. */
  predict(inputs: Float64Array, probabilities: Float64Array): void {
    const leaves = this.#leaves;
    const leafOffsets = this.#findLeaves(inputs);
    for (let classIndex = 0; classIndex < this.#classCount; classIndex++) {
      let total = 0;
      for (let tree = 0; tree < leafOffsets.length; tree++) total += leaves[leafOffsets[tree] + classIndex];
      probabilities[classIndex] = total / (LEAF_SCALE * leafOffsets.length);
    }
  }

  /** Moves every leaf that one of `rows` reaches toward `targetIndex`, once. */
  learn(rows: readonly Float64Array[], targetIndex: number): void {
    for (const offset of new Set(rows.flatMap((inputs) => [...this.#findLeaves(inputs)]))) {
      for (let classIndex = 0; classIndex < this.#classCount; classIndex++) {
        const error = (classIndex === targetIndex ? LEAF_SCALE : 0) - this.#leaves[offset + classIndex];
        this.#leaves[offset + classIndex] += Math.round(LEARNING_RATE * error);
      }
    }
  }

  /** Returns the saved form, as plain JSON. */
  toJSON(): DecisionTree[] {
    let offset = 0;
    return this.#trees.map(({ features, thresholds, leaves: { length } }) => {
      offset += length;
      return {
        features: [...features],
        thresholds: [...thresholds],
        leaves: [...this.#leaves.subarray(offset - length, offset)],
      };
    });
  }

  /** Descends all trees one level at a time and without branches on the data, so that their memory loads overlap. */
  #findLeaves(inputs: Float64Array): Int32Array {
    const nodes = this.#nodes;
    const values = this.#inputs;
    const activeNodes = this.#activeNodes;
    const leafOffsets = this.#leafOffsets;
    for (let index = 0; index < values.length; index++) values[index] = toFixedPoint(inputs[index]);
    activeNodes.set(this.#roots);
    let leafCount = 0;
    for (let activeCount = activeNodes.length; activeCount > 0; ) {
      let nextCount = 0;
      for (let index = 0; index < activeCount; index++) {
        const node = activeNodes[index];
        const split = nodes[node];
        const firstChild = nodes[node + 1];
        const isLeaf = firstChild >>> 31;
        const side = ((split >> FEATURE_BITS) - values[split & FEATURE_MASK]) >>> 31;
        // Both lists are written, and only the one that applies advances.
        leafOffsets[leafCount] = ~firstChild;
        activeNodes[nextCount] = (firstChild + NODE_SIZE * side) | 0;
        leafCount = (leafCount + isLeaf) | 0;
        nextCount = (nextCount + 1 - isLeaf) | 0;
      }
      activeCount = nextCount;
    }
    return leafOffsets;
  }
}
