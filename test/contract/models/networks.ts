import { isStrided, Random, range, Scaler, toNested } from '@mi/core';
import { Classifier, ClipPreprocessor, lrcn } from '@mi/models';
import { useSimdBackend } from '@mi/tfjs-backend';
import * as tf from '@tensorflow/tfjs';
import type { Contract, Untyped } from '../contract';
import { labels, rows } from './rows';

await useSimdBackend({ threads: 1 });

const random = new Random(3);
const classes = labels.slice(0, 3);
const [FRAME_COUNT, FRAME_SIZE] = [3, 4];
const clip = range(FRAME_COUNT).map(() =>
  range(FRAME_SIZE).map(() =>
    range(FRAME_SIZE).map(() => range(3).map(() => Math.floor(random.uniform(0, 256)))),
  ),
);
const shape = { frames: FRAME_COUNT, size: FRAME_SIZE, duration: FRAME_COUNT };

/** Creates a network that is small enough to rebuild for every corruption of every saved field. */
function createDenseNetwork(): tf.LayersModel {
  const inputs = tf.input({ name: 'features', shape: [3] });
  const kernelInitializer = tf.initializers.randomNormal({ seed: 1 });
  const outputs = tf.layers.dense({ name: 'logits', units: 3, kernelInitializer }).apply(inputs);
  return tf.model({ name: 'dense', inputs, outputs: outputs as tf.SymbolicTensor });
}

const videoNetwork = lrcn({ classes: 3, frames: FRAME_COUNT, size: FRAME_SIZE, width: 2 });

const predictAll = async (model: Untyped, input: unknown) => [
  await model.predict(input),
  await model.probabilities(input),
];

/** The contracts of `@mi/models`. */
export const networkModels: Contract[] = [
  {
    Model: ClipPreprocessor,
    data: clip,
    createArguments: (data) => [isStrided(data) || data.length > 0 ? [data] : []],
    options: shape,
    createInput: (query) => [query],
    computeOutputs: (model, input) => model.transform(input),
    uncheckedFields: /^duration$/,
  },
  {
    Model: Classifier,
    variant: 'of features',
    data: rows,
    options: {},
    createModel: (data, options) =>
      new Classifier({ network: createDenseNetwork(), classes, preprocessor: Scaler.fit(data), ...options }),
    computeOutputs: predictAll,
    uncheckedFields: /^(preprocessor$|network\.config\.)/,
  },
  {
    Model: Classifier,
    variant: 'of video',
    data: clip,
    options: {},
    createModel: (data, options) =>
      new Classifier({
        network: videoNetwork,
        classes,
        preprocessor: ClipPreprocessor.fit([data], shape),
        ...options,
      }),
    createInput: (query) => [query],
    computeOutputs: predictAll,
    stream: {
      getSteps: (frames) => frames.map((frame: unknown, time: number) => ({ frame, time })),
      async pushSteps(stream, steps) {
        const outputs = [];
        for (const { frame, time } of steps) outputs.push((await stream.push(frame, time))?.probabilities);
        return outputs;
      },
      computeLastOutput: async (model, input) => toNested(await model.probabilities(input))[0],
    },
  },
];
