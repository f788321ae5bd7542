import { Random, range } from '@mi/core';
import * as tf from '@tensorflow/tfjs';

/** Trains a model of stock layers with stock `fit` on the active backend, and returns its losses and predictions. */
export async function fitStockModel(): Promise<number[]> {
  const random = new Random(5);
  const drawTensor = (shape: number[]) =>
    tf.tensor(
      range(tf.util.sizeFromShape(shape)).map(() => random.uniform(-0.5, 0.5)),
      shape,
    );
  const model = tf.sequential({
    layers: [
      tf.layers.conv2d({
        inputShape: [10, 10, 2],
        filters: 8,
        kernelSize: 3,
        padding: 'same',
        activation: 'relu',
      }),
      tf.layers.batchNormalization(),
      tf.layers.conv2d({ filters: 8, kernelSize: 3, activation: 'elu' }),
      tf.layers.maxPooling2d({ poolSize: 2 }),
      tf.layers.dropout({ rate: 0.2, seed: 1 }),
      tf.layers.reshape({ targetShape: [4, 32] }),
      tf.layers.lstm({ units: 5, recurrentInitializer: 'zeros' }),
      tf.layers.dense({ units: 3, activation: 'softmax' }),
    ],
  });
  for (const weight of model.trainableWeights)
    tf.tidy(() => void weight.write(drawTensor(weight.shape as number[])));
  const optimizer = tf.train.sgd(0.1);
  model.compile({ optimizer, loss: 'categoricalCrossentropy', metrics: ['accuracy'] });
  const x = drawTensor([12, 10, 10, 2]);
  const y = tf.tidy(() =>
    tf.oneHot(
      range(12).map((row) => row % 3),
      3,
    ),
  );
  const { history } = await model.fit(x, y, { epochs: 3, batchSize: 6, shuffle: false, verbose: 0 });
  const predictions = model.predict(x) as tf.Tensor;
  const values = [...(history.loss as number[]), ...(await predictions.data())];
  for (const resource of [model, optimizer, x, y, predictions]) resource.dispose();
  return values;
}
