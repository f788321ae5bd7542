import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Dense, type NdArray, Scaler } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { createTemporaryDirectory, pythonPath } from '../../../test/environment';
import { expectClose, matchMiError } from '../../../test/matchers';
import {
  Classifier,
  ClipPreprocessor,
  createVideoStudent,
  DEFAULT_PRETRAINED_MODEL,
  eegModels,
  exportOnnx,
  importResNetWeights,
  lrcn,
  predictLogits,
  readWeights,
  tcnCnn,
  videoModels,
} from '../src';
import { loadPretrainedWeights } from '../src/node';
import { smallNetworks } from './small-networks';
import {
  createRandomArray,
  createRandomExamples,
  createRandomPixels,
  encodeWeights,
  expectFloatsClose,
  perturbWeights,
  toTensor,
  useBackend,
} from './support';

function writePeerCase(
  directory: string,
  name: string,
  task: string,
  model: Uint8Array,
  inputs: Dense<Float32Array>,
) {
  writeFileSync(join(directory, `${name}.${task}`), model);
  writeFileSync(join(directory, `${name}.inputs`), encodeWeights(new Map([['inputs', inputs]])));
}

function runPeer(task: string, directory: string) {
  const args = ['-B', join(import.meta.dirname, 'peers.py'), task, directory];
  const env = { ...process.env, OMP_NUM_THREADS: '1' };
  return JSON.parse(execFileSync(pythonPath as string, args, { env, encoding: 'utf8', maxBuffer: 2 ** 26 }));
}

function expectLogitsClose(actual: NdArray<Float32Array>, expected: unknown): void {
  expectFloatsClose(actual, expected, 1e-5 * Math.max(1, ...actual.data.map(Math.abs)));
}

beforeAll(() => useBackend('simd'));

describe.skipIf(!pythonPath)('networks', () => {
  test("match their PyTorch references, LRCN_18 with torchvision's imported weights", async () => {
    const directory = createTemporaryDirectory();
    const clipShape = { frames: 9, size: 20 };
    const { CNN_BiGRU, LSTM, Transformer } = eegModels;
    const networks = [
      lrcn({ frames: 4, size: 48 }),
      tcnCnn(),
      CNN_BiGRU(),
      LSTM(),
      Transformer(),
      videoModels.R3D(clipShape),
      videoModels.SlowFast_50(clipShape),
    ];
    for (const network of networks) {
      const weights = encodeWeights(await readWeights(await perturbWeights(network)));
      writePeerCase(directory, network.name, 'weights', weights, createRandomExamples(network, 2).inputs);
    }
    const expected = runPeer('weights', directory);
    importResNetWeights(networks[0], readFileSync(join(directory, 'resnet18.safetensors')));
    for (const network of networks) {
      expectLogitsClose(
        await predictLogits(network, createRandomExamples(network, 2).inputs),
        expected[network.name],
      );
      network.dispose();
    }
  });
});

describe.skipIf(!pythonPath || process.env.MI_DOWNLOAD !== '1')(
  'loadPretrainedWeights from Hugging Face',
  () => {
    const images = createRandomArray([2, 64, 64, 3]);

    function computeBackboneFeatures(pretrained: Uint8Array) {
      const network = createVideoStudent({ frames: 2, size: 64, pretrained });
      const backbone = tf.model({ inputs: network.inputs, outputs: network.getLayer('head.norm').input });
      const features = tf.tidy(() =>
        (backbone.predict(tf.expandDims(toTensor(images))) as tf.Tensor).arraySync(),
      );
      network.dispose();
      return features;
    }

    test("gives a student PyTorch's features, for basic and bottleneck blocks", async () => {
      const directory = createTemporaryDirectory();
      const options = { cacheDirectory: createTemporaryDirectory() };
      const files = {
        resnet18: await loadPretrainedWeights(DEFAULT_PRETRAINED_MODEL, options),
        resnet50: await loadPretrainedWeights('timm/resnet50.a1_in1k', options),
      };
      for (const [name, file] of Object.entries(files))
        writePeerCase(directory, name, 'backbone', file, images);
      const expected = runPeer('backbone', directory);
      for (const [name, file] of Object.entries(files))
        expectClose(computeBackboneFeatures(file), expected[name], {
          tolerance: 1e-4,
          scale: 'peak',
          label: name,
        });
    });

    test("gives the same features for Transformers' copy of a timm model", async () => {
      const [transformersFile, timmFile] = await Promise.all(
        ['microsoft/resnet-50', 'timm/resnet50.a1_in1k'].map((id) => loadPretrainedWeights(id)),
      );
      expectClose(computeBackboneFeatures(transformersFile), computeBackboneFeatures(timmFile));
    });
  },
);

describe('exportOnnx', () => {
  test.skipIf(!pythonPath)('matches in ONNX Runtime for every network', async () => {
    const directory = createTemporaryDirectory();
    const logitsByNetwork = new Map<string, NdArray<Float32Array>>();
    for (const [name, build] of smallNetworks) {
      const network = await perturbWeights(build());
      const { inputs } = createRandomExamples(network, 2);
      writePeerCase(directory, name, 'onnx', await exportOnnx(network), inputs);
      logitsByNetwork.set(name, await predictLogits(network, inputs));
      network.dispose();
    }
    const results = runPeer('onnx', directory);
    for (const [name, logits] of logitsByNetwork) expectLogitsClose(logits, results[name].logits);
  });

  test.skipIf(!pythonPath)("includes a classifier's preprocessing, calibration and classes", async () => {
    const directory = createTemporaryDirectory();
    const options = { classes: ['left', 'right', 'normal', 'évitement'], temperature: 0.2 };
    const [features, clip] = [createRandomArray([3, 12]), createRandomPixels([2, 8, 8, 3])];
    const clipShape = { frames: 2, size: 8 };
    const eeg = new Classifier({
      network: tcnCnn({ features: 12 }),
      preprocessor: Scaler.fit(features),
      ...options,
    });
    const video = new Classifier({
      network: createVideoStudent({ ...clipShape, width: 8, motion: true }),
      preprocessor: new ClipPreprocessor(clipShape),
      priors: [0.1, 0.1, 0.7, 0.1],
      ...options,
    });
    writePeerCase(directory, 'eeg', 'onnx', await exportOnnx(eeg), features);
    const clips = { data: new Float32Array(clip.data), shape: [1, ...clip.shape] };
    writePeerCase(directory, 'video', 'onnx', await exportOnnx(video), clips);
    const results = runPeer('onnx', directory);
    expectFloatsClose(results.eeg.probabilities, await eeg.probabilities(features));
    expectFloatsClose(results.video.probabilities, await video.probabilities([clip]));
    expect(JSON.parse(results.video.metadata.classes)).toEqual(options.classes);
    expect(JSON.parse(results.video.metadata.preprocessor)).toMatchObject(clipShape);
  });

  test('throws UNSUPPORTED_FORMAT with the name of a stock layer', async () => {
    const network = tf.sequential({ layers: [tf.layers.elu({ name: 'stock', inputShape: [3] })] });
    await expect(exportOnnx(network)).rejects.toEqual(matchMiError('UNSUPPORTED_FORMAT', '"stock" is a ELU'));
  });
});
