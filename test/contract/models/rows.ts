import { Calibration } from '@mi/cmkd';
import { Random, range, Scaler, toNested } from '@mi/core';
import { Lda } from '@mi/eeg-dsp';
import { GgapRbf, GgapRbfClassifier } from '@mi/ggap-rbf';
import { GaussianMixture } from '@mi/gmm';
import { roundToFloat32 } from '../arrays';
import type { Contract, Untyped } from '../contract';

const random = new Random(1);
const classIndices = range(36).map((row) => row % 3);

/** Three overlapping classes, whose names need escaping as object keys, in HTML and in CSV. */
export const labels = classIndices.map((index) => ['__proto__', '<script>', '=1+1'][index]);
export const rows: number[][] = roundToFloat32(
  classIndices.map((index) => range(3).map((column) => random.normal(column === index ? 2 : 0, 1))),
);

const createLabeledArguments = (data: unknown) => [data, [...labels]];
const predictWithProbabilities = (model: Untyped, input: unknown) => [
  model.predict(input),
  model.probabilities(input),
];

/** The saved fields that are optional or of variable length, such as `neurons` and `history`. */
const RBF_UNCHECKED_FIELDS = /^(neurons|history|report\.(ridge|iterations|validationError|errorsBySize))$/;

/** The contracts of the models that are fitted to a [rowCount, featureCount] matrix. */
export const rowModels: Contract[] = [
  {
    Model: Scaler,
    data: rows,
    options: {},
    computeOutputs: (model, input) => [model.transform(input), toNested(model.inverse(input))],
  },
  {
    Model: Calibration,
    data: rows,
    createArguments: (data) => [data, [...classIndices]],
    computeOutputs: (model, input) => model.probabilities(input),
  },
  {
    Model: Lda,
    data: rows,
    createArguments: createLabeledArguments,
    options: {},
    computeOutputs: predictWithProbabilities,
  },
  {
    Model: GaussianMixture,
    data: rows,
    options: { components: 4, seed: 1 },
    computeOutputs: (model, input) => [predictWithProbabilities(model, input), model.logDensity(input)],
    missingValues: [Number.NaN],
    uncheckedFields: /^(covariance|report|report\.(history|notes))$/,
  },
  {
    Model: GgapRbf,
    data: rows,
    createArguments: (data) => [data, rows.map(([x, y]) => Math.sin(x) + y)],
    options: { maxNeurons: 4, seed: 1 },
    computeOutputs: (model, input) => model.predict(input),
    uncheckedFields: RBF_UNCHECKED_FIELDS,
  },
  {
    Model: GgapRbfClassifier,
    data: rows,
    createArguments: createLabeledArguments,
    options: { maxNeurons: 4, seed: 1 },
    computeOutputs: predictWithProbabilities,
    uncheckedFields: RBF_UNCHECKED_FIELDS,
  },
];
