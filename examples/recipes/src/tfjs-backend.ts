// Trains a convolutional network of stock layers with stock `fit`. Only the `useSimdBackend` line is new.
import { Random, range } from '@mi/core';
import { useSimdBackend } from '@mi/tfjs-backend';
import * as tf from '@tensorflow/tfjs';

const { threads } = await useSimdBackend({ vectorBits: 256 });

// Noisy images, each with one bright line: horizontal for class 0, vertical for class 1.
const [IMAGE_COUNT, IMAGE_SIZE] = [640, 24];
const random = new Random();
const pixels = range(IMAGE_COUNT).flatMap((image) => {
  const line = random.integer(IMAGE_SIZE);
  const isOnLine = (pixel: number) =>
    (image % 2 ? pixel % IMAGE_SIZE : Math.floor(pixel / IMAGE_SIZE)) === line;
  return range(IMAGE_SIZE * IMAGE_SIZE).map((pixel) => random.normal(Number(isOnLine(pixel)), 0.3));
});
const images = tf.tensor(pixels, [IMAGE_COUNT, IMAGE_SIZE, IMAGE_SIZE, 1]);
const labels = tf.oneHot(
  range(IMAGE_COUNT).map((image) => image % 2),
  2,
);

const model = tf.sequential({
  layers: [
    tf.layers.conv2d({
      inputShape: [IMAGE_SIZE, IMAGE_SIZE, 1],
      filters: 16,
      kernelSize: 3,
      activation: 'relu',
    }),
    tf.layers.conv2d({ filters: 32, kernelSize: 3, activation: 'relu' }),
    tf.layers.globalMaxPooling2d({}),
    tf.layers.dense({ units: 2, activation: 'softmax' }),
  ],
});
model.compile({ optimizer: tf.train.adam(0.01), loss: 'categoricalCrossentropy', metrics: ['accuracy'] });

const startTime = performance.now();
const { history } = await model.fit(images, labels, { epochs: 3, validationSplit: 0.2, verbose: 0 });
console.log(`Three epochs on ${threads} threads took ${Math.round(performance.now() - startTime)} ms.`);
console.log('Validation accuracy on simulated images:', history.val_acc.at(-1));
