import { countElements, Random } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import {
  BatchNorm,
  Classifier,
  Conv,
  chain,
  createTrainer,
  defineNetwork,
  GlobalAveragePool,
  JoinFrames,
  Lstm,
  MaxPool,
  SplitFrames,
  tcnCnn,
} from '../src';

/** Builds a network with each layer type of an LRCN once, since WebGL compiles a shader per operation and shape. */
function buildMinimalLrcn() {
  return defineNetwork('minimal', [2, 8, 8, 3], {}, (clip) =>
    chain(
      clip,
      new SplitFrames(),
      new Conv({ filters: 4, kernelSize: 3, strides: 2, bias: false }),
      new BatchNorm({ relu: true }),
      new MaxPool({ size: 3, strides: 2, padding: 'same' }),
      new GlobalAveragePool(),
      new JoinFrames({ frames: 2 }),
      new Lstm({ units: 4, bidirectional: true, output: 'last' }),
    ),
  );
}

/** Returns two training losses of a small TCN_CNN and LRCN, and their logits after reloading. Browser-safe. */
export async function trainTeacherAndStudent(
  backend = tf.getBackend(),
): Promise<{ backend: string; values: number[] }> {
  await tf.setBackend(backend);
  const values: number[] = [];
  for (const network of [tcnCnn({ features: 24, width: 4 }), buildMinimalLrcn()]) {
    const random = new Random();
    const shape = [4, ...(network.inputs[0].shape.slice(1) as number[])];
    const inputs = {
      data: Float32Array.from({ length: countElements(shape) }, () => random.normal()),
      shape,
    };
    const trainer = createTrainer(network);
    values.push(await trainer.step(inputs, [0, 1, 2, 3]), await trainer.step(inputs, [0, 1, 2, 3]));
    const saved = await new Classifier({ network, classes: [0, 1, 2, 3] }).toBytes();
    values.push(...(await Classifier.fromBytes(saved).logits(inputs)).data);
  }
  return { backend: tf.getBackend(), values };
}
