import { type Random, range } from '@mi/core';
import {
  applyAdamW,
  computeAdamHyperparameters,
  runFusedKernel,
  updateStatistics,
  type WindowAttributes,
} from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import * as references from './references';
import {
  computeValueAndGradients,
  createOutputGradient,
  drawBoolean,
  drawInteger,
  drawShape,
  drawTensor,
} from './tensors';

/** Two ways to compute the same tensors, on inputs that are created on the active backend. */
export interface KernelCase {
  /** Uses only stock operations. */
  computeReference(): tf.Tensor[];
  computeFused(): tf.Tensor[];
}

/** Draws a case. A large one spans several blocks or workgroups. */
export type CaseFactory = (random: Random, isLarge: boolean) => KernelCase;

const EPSILON = 1e-3;

/** A convolution with its gradients, then twice with a residual, a ReLU and a constant filter. */
export function createConvolutionCase(
  random: Random,
  inputShape: number[],
  filterShape: number[],
  window: WindowAttributes,
  relu = false,
): KernelCase {
  const [x, filter, bias] = [inputShape, filterShape, filterShape.slice(-1)].map((shape) =>
    drawTensor(random, shape),
  );
  return {
    computeReference() {
      const convolve = (x, filter, bias) => tf.add(references.convolve(x, filter, window), bias);
      const forward = (x, filter, bias) =>
        relu ? tf.relu(convolve(x, filter, bias)) : convolve(x, filter, bias);
      const results = computeValueAndGradients(forward, [x, filter, bias]);
      const dy = createOutputGradient(results[0]);
      const inference = tf.relu(tf.add(convolve(x, filter, bias), dy));
      return [...results, relu ? tf.mul(dy, tf.step(results[0])) : dy, inference, inference.clone()];
    },
    computeFused() {
      const y = runFusedKernel('MiConv', { x, filter, bias }, { ...window, relu });
      const dy = createOutputGradient(y);
      const gradientInputs = { dy, x, filter, y: relu ? y : undefined };
      const [dFilter, dBias, dx, dResidual] = runFusedKernel('MiConvGrad', gradientInputs, {
        ...window,
        inputGradient: true,
        residual: true,
      });
      const infer = () =>
        runFusedKernel(
          'MiConv',
          { x, filter, bias, residual: dy },
          { ...window, relu: true, constantFilter: true },
        );
      return [y, dx!, dFilter, dBias, dResidual!, infer(), infer()];
    },
  };
}

const drawConvolution: CaseFactory = (random, isLarge) => {
  const filterSizes = isLarge ? [3, 3] : drawShape(random, random.integer(4), 3);
  const channelCounts = isLarge ? [20, 24] : drawShape(random, 2, 9);
  const [padBefore, padAfter] = range(2).map(() => filterSizes.map((size) => random.integer(size)));
  const [strides, dilations] = range(2).map(() => drawShape(random, filterSizes.length, isLarge ? 1 : 2));
  const inputSizes = filterSizes.map(
    (size, axis) => size * dilations[axis] + (isLarge ? 6 : random.integer(2)),
  );
  const window = { strides, dilations, padBefore, padAfter };
  return createConvolutionCase(
    random,
    [2, ...inputSizes, channelCounts[0]],
    [...filterSizes, ...channelCounts],
    window,
    !isLarge && drawBoolean(random),
  );
};

const drawBatchNorm: CaseFactory = (random, isLarge) => {
  const shape = isLarge ? [1100, 37] : [5, ...drawShape(random, drawInteger(random, 1, 3), 5)];
  const channelShape = shape.slice(-1);
  const [relu, hasResidual, batchStatistics] = [
    !isLarge && drawBoolean(random),
    drawBoolean(random),
    isLarge || drawBoolean(random),
  ];
  const inputs = [shape, channelShape, channelShape, ...(hasResidual ? [shape] : [])].map((sizes) =>
    drawTensor(random, sizes),
  );
  const frozen = batchStatistics
    ? []
    : [drawTensor(random, channelShape), tf.exp(drawTensor(random, channelShape))];
  return {
    computeReference() {
      const getMoments = (x) => (batchStatistics ? references.computeMoments(x, range(x.rank - 1)) : frozen);
      const forward = (x, scale, offset, residual = 0) => {
        const y = tf.add(references.normalize(x, getMoments(x), scale, offset, EPSILON), residual);
        return relu ? tf.relu(y) : y;
      };
      return [
        ...computeValueAndGradients(forward, inputs),
        ...getMoments(inputs[0]).map((moment) => tf.reshape(moment, channelShape)),
      ];
    },
    computeFused() {
      const [x, scale, offset, residual] = inputs;
      const [y, mean, variance] = runFusedKernel(
        'MiBatchNorm',
        { x, scale, offset, residual, mean: frozen[0], variance: frozen[1] },
        { epsilon: EPSILON, relu },
      );
      const gradientInputs = {
        dy: createOutputGradient(y),
        x,
        scale,
        mean,
        variance,
        y: relu ? y : undefined,
      };
      const gradients = runFusedKernel('MiBatchNormGrad', gradientInputs, {
        epsilon: EPSILON,
        batchStatistics,
        residual: hasResidual,
      });
      return [y, ...(gradients as tf.Tensor[]), mean, variance];
    },
  };
};

const drawLayerNorm: CaseFactory = (random, isLarge) => {
  const shape = isLarge ? [300, 77] : [...drawShape(random, 2), drawInteger(random, 3, 19)];
  const [x, scale, offset] = [shape, shape.slice(-1), shape.slice(-1)].map((sizes) =>
    drawTensor(random, sizes),
  );
  const forward = (x, scale, offset) =>
    references.normalize(x, references.computeMoments(x, [x.rank - 1]), scale, offset, EPSILON);
  return {
    computeReference: () => computeValueAndGradients(forward, [x, scale, offset]),
    computeFused() {
      const y = runFusedKernel('MiLayerNorm', { x, scale, offset }, { epsilon: EPSILON });
      return [
        y,
        ...runFusedKernel('MiLayerNormGrad', { dy: createOutputGradient(y), x, scale }, { epsilon: EPSILON }),
      ];
    },
  };
};

const drawMaxPool: CaseFactory = (random, isLarge) => {
  const size = range(isLarge ? 2 : drawInteger(random, 1, 3)).fill(drawInteger(random, 2, 3));
  const attributes = {
    size,
    strides: drawShape(random, size.length, 2),
    padBefore: size.map(() => random.integer(2)),
    padAfter: size.map(() => 1),
  };
  const x = drawTensor(random, [
    3,
    ...size.map((count) => count + (isLarge ? 10 : random.integer(2))),
    drawInteger(random, 1, 12),
  ]);
  return {
    computeReference: () => computeValueAndGradients((x) => references.poolMaxima(x, attributes), [x]),
    computeFused() {
      const y = runFusedKernel('MiMaxPool', { x }, attributes);
      return [y, runFusedKernel('MiMaxPoolGrad', { dy: createOutputGradient(y), x, y }, attributes)];
    },
  };
};

/** An LSTM or GRU with its gradients. */
export function createRecurrenceCase(
  random: Random,
  cell: 'lstm' | 'gru',
  [batchSize, stepCount, unitCount]: number[],
): KernelCase {
  const gateLength = (cell === 'lstm' ? 4 : 3) * unitCount;
  const attributes = { reverse: drawBoolean(random) };
  const gates = drawTensor(random, [batchSize, stepCount, gateLength]);
  const recurrent = tf.div(drawTensor(random, [unitCount, gateLength]), Math.sqrt(unitCount));
  const recurrentBias = drawTensor(random, [gateLength]);
  return {
    computeReference: () =>
      cell === 'lstm'
        ? computeValueAndGradients(
            (x, weights) => references.runLstm(x, weights, attributes.reverse),
            [gates, recurrent],
          )
        : computeValueAndGradients(
            (x, weights, bias) => references.runGru(x, weights, bias, attributes.reverse),
            [gates, recurrent, recurrentBias],
          ),
    computeFused() {
      const [y, cache] =
        cell === 'lstm'
          ? runFusedKernel('MiLstm', { gates, recurrent }, attributes)
          : runFusedKernel('MiGru', { gates, recurrent, recurrentBias }, attributes);
      return [
        y,
        ...runFusedKernel(
          cell === 'lstm' ? 'MiLstmGrad' : 'MiGruGrad',
          { dy: createOutputGradient(y), cache, recurrent },
          attributes,
        ),
      ];
    },
  };
}

const drawAttention: CaseFactory = (random, isLarge) => {
  const [batchSize, queryCount, keyCount, heads, headSize] = isLarge
    ? [1, 101, 43, 3, 5]
    : drawShape(random, 5, 5);
  const [query, key, value] = [queryCount, keyCount, keyCount].map((stepCount) =>
    drawTensor(random, [batchSize, stepCount, heads * headSize]),
  );
  return {
    computeReference: () =>
      computeValueAndGradients((q, k, v) => references.computeAttention(q, k, v, heads), [query, key, value]),
    computeFused() {
      const y = runFusedKernel('MiAttention', { query, key, value }, { heads });
      return [
        y,
        ...runFusedKernel('MiAttentionGrad', { dy: createOutputGradient(y), query, key, value }, { heads }),
      ];
    },
  };
};

const drawDropout: CaseFactory = (random, isLarge) => {
  const [rate, seed, otherSeed] = [
    random.uniform(0.1, 0.9),
    random.integer(2 ** 32),
    random.integer(2 ** 32) | 0,
  ];
  const x = drawTensor(random, isLarge ? [30_001] : drawShape(random, 3));
  const seeds = tf.tensor1d([0, otherSeed], 'int32');
  return {
    computeReference: () => [seed, otherSeed].map((value) => references.applyDropout(x, rate, value)),
    computeFused: () => [
      runFusedKernel('MiDropout', { x }, { rate, seed }),
      runFusedKernel('MiDropout', { x, seeds }, { rate, seed, seedIndex: 1 }),
    ],
  };
};

const drawClips: CaseFactory = (random, isLarge) => {
  const [batchSize, frameCount, size] = isLarge ? [2, 3, 15] : drawShape(random, 3, 5);
  const attributes = { size, mean: [0.5, 0.4, 0.3], deviation: [0.2, 0.3, 0.4] };
  const frameBytes = 4 * Math.ceil((3 * size * size) / 4);
  const clips = range(batchSize).map((example) =>
    new Uint8Array((example + 2) * frameBytes).map(() => random.integer(256)),
  );
  const frameIndices = range(batchSize).map((example) =>
    range(frameCount).map(() => random.integer(example + 2)),
  );
  const transforms = range(batchSize).map(() =>
    [1, 0, 0, 0, 1, 0, 1.2, -20].map((value) => value + random.uniform(-0.3, 0.3)),
  );
  return {
    computeReference() {
      const values = frameIndices.flatMap((indices, example) =>
        indices.flatMap((index) =>
          references.sampleFrame(
            clips[example].subarray(index * frameBytes),
            transforms[example],
            attributes,
          ),
        ),
      );
      return [tf.tensor(values, [batchSize, frameCount, size, size, 3])];
    },
    computeFused() {
      const clipEntries = clips.map(({ buffer }, example) => [
        `clip${example}`,
        tf.tensor(new Int32Array(buffer), [example + 2, frameBytes / 4], 'int32'),
      ]);
      const inputs = {
        ...Object.fromEntries(clipEntries),
        frameIndices: tf.tensor(frameIndices, undefined, 'int32'),
        transforms: tf.tensor(transforms),
      };
      return [runFusedKernel('MiSampleClips', inputs, attributes)];
    },
  };
};

/** Returns a copy of each variable's value, and disposes of the variables. */
function releaseVariables(variables: tf.Variable[]): tf.Tensor[] {
  const values = variables.map((variable) => variable.clone());
  tf.dispose(variables);
  return values;
}

const drawStatisticsUpdate: CaseFactory = (random, isLarge) => {
  const updates = [isLarge ? 30_001 : 3, drawInteger(random, 1, 20)].map((length) => ({
    initial: drawTensor(random, [length]),
    batch: drawTensor(random, [length]),
    oldWeight: random.uniform(),
    newWeight: random.uniform(),
  }));
  return {
    computeReference() {
      const blended = updates.map(({ initial, batch, oldWeight, newWeight }) =>
        tf.add(tf.mul(initial, oldWeight), tf.mul(batch, newWeight)),
      );
      return [...blended, blended[0].clone(), updates[0].initial];
    },
    computeFused() {
      const variables = updates.map(({ initial }) => tf.variable(initial));
      const variableUpdates = updates.map((update, index) => ({ ...update, running: variables[index] }));
      updateStatistics(variableUpdates, tf.scalar(Infinity));
      updateStatistics(variableUpdates, tf.scalar(1));
      const [{ initial, batch, oldWeight, newWeight }] = updates;
      return [
        ...releaseVariables(variables),
        runFusedKernel('MiBlend', { a: initial, b: batch }, { keep: oldWeight, share: newWeight }),
        initial,
      ];
    },
  };
};

const drawAdamW: CaseFactory = (random, isLarge) => {
  const settings = { beta1: 0.9, beta2: 0.99, epsilon: 1e-3 };
  const groups = [
    { learningRate: 0.1, weightDecay: 0.2, l2: 0 },
    { learningRate: 0.03, weightDecay: 0, l2: 0.5 },
  ];
  const groupIndices = [1, 0, 1];
  const initialValues = [[isLarge ? 20_001 : 1], drawShape(random, 2), drawShape(random, 3)].map((shape) =>
    drawTensor(random, shape),
  );
  const gradientsByStep = range(3).map(() => initialValues.map(({ shape }) => drawTensor(random, shape)));
  const computeReferenceValue = (value: tf.Tensor, index: number) => {
    const { beta1, beta2, epsilon } = settings;
    const { learningRate, weightDecay, l2 } = groups[groupIndices[index]];
    let [first, second] = [tf.zerosLike(value), tf.zerosLike(value)];
    for (const [stepIndex, gradients] of gradientsByStep.entries()) {
      const gradient = tf.add(gradients[index], tf.mul(value, l2));
      first = tf.add(tf.mul(first, beta1), tf.mul(gradient, 1 - beta1));
      second = tf.add(tf.mul(second, beta2), tf.mul(tf.square(gradient), 1 - beta2));
      const denominator = tf.add(tf.sqrt(tf.div(second, 1 - beta2 ** (stepIndex + 1))), epsilon);
      const direction = tf.div(tf.div(first, 1 - beta1 ** (stepIndex + 1)), denominator);
      value = tf.sub(tf.mul(value, 1 - learningRate * weightDecay), tf.mul(direction, learningRate));
    }
    return value;
  };
  return {
    // The initial values share their data with the variables, and must not change.
    computeReference: () => [...initialValues.map(computeReferenceValue), ...initialValues],
    computeFused() {
      const slots = initialValues.map((value) => ({
        value: tf.variable(value),
        firstMoment: tf.variable(tf.zerosLike(value)),
        secondMoment: tf.variable(tf.zerosLike(value)),
      }));
      for (const [stepIndex, gradients] of gradientsByStep.entries()) {
        const hyperparameters = tf.tensor(
          computeAdamHyperparameters({ ...settings, step: stepIndex + 1 }, groups),
          [groups.length, 4],
        );
        const parameters = slots.map((slot, index) => ({ ...slot, gradient: gradients[index] }));
        for (const guard of [Number.NaN, 0])
          applyAdamW(parameters, { hyperparameters, guard: tf.scalar(guard) }, { ...settings, groupIndices });
      }
      tf.dispose(slots.flatMap(({ firstMoment, secondMoment }) => [firstMoment, secondMoment]));
      return [...releaseVariables(slots.map(({ value }) => value)), ...initialValues];
    },
  };
};

/** The cases by the kernels that they cover. Each forward kernel's case also covers its gradient kernel. */
export const caseFactories: Record<string, CaseFactory> = {
  MiConv: drawConvolution,
  MiBatchNorm: drawBatchNorm,
  MiLayerNorm: drawLayerNorm,
  MiMaxPool: drawMaxPool,
  MiLstm: (random, isLarge) =>
    createRecurrenceCase(random, 'lstm', isLarge ? [19, 7, 21] : drawShape(random, 3)),
  MiGru: (random, isLarge) =>
    createRecurrenceCase(random, 'gru', isLarge ? [19, 7, 23] : drawShape(random, 3)),
  MiAttention: drawAttention,
  MiDropout: drawDropout,
  MiSampleClips: drawClips,
  'MiUpdateStatistics and MiBlend': drawStatisticsUpdate,
  MiAdamW: drawAdamW,
};
