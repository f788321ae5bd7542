import { countElements, getErrorMessage, Random, range } from '@mi/core';
import { Kernels } from '@mi/kernels';
import {
  BatchNorm,
  createTrainer,
  createVideoStudent,
  eegModels,
  rawEegModels,
  type VideoStudentOptions,
  videoModels,
} from '@mi/models';
import { type HeapReport, useSimdBackend } from '@mi/tfjs-backend';
import * as tf from '@tensorflow/tfjs';
import '@tensorflow/tfjs-backend-wasm';
import { type Benchmark, measureMilliseconds, type Row, runPeer, type Timing } from '../harness';
import { activateTier, type Tier } from '../tiers';

const LEARNING_RATE = 3e-5;
const FAST_STEP = { warmups: 50, repeats: 51 };
const MEDIUM_STEP = { warmups: 8, repeats: 15 };
const SLOW_STEP = { warmups: 3, repeats: 5 };
const SLOWEST_STEP = { warmups: 1, repeats: 3 };
const SINGLE_RUN = { warmups: 0, repeats: 1 };

/** Builds the student of a study, with the same frozen layers as a pretrained one. The weights do not affect time. */
function buildFrozenStudent(options?: VideoStudentOptions): tf.LayersModel {
  const network = createVideoStudent({ frames: 8, size: 64, motion: true, ...options });
  for (const layer of network.layers)
    if (layer instanceof BatchNorm && layer.name.startsWith('backbone.')) layer.trainable = false;
  return network;
}

const RAW_EEG_SHAPE = { channels: 64, samples: 480 };
const BUILDERS = {
  ...eegModels,
  ...videoModels,
  VideoStudent: buildFrozenStudent,
  EEGNet: () => rawEegModels.EEGNet(RAW_EEG_SHAPE),
  ShallowConvNet: () => rawEegModels.ShallowConvNet(RAW_EEG_SHAPE),
};
type NetworkName = keyof typeof BUILDERS;

/** The networks of peers/networks.py. */
const PEER_NETWORKS: NetworkName[] = [
  'TCN_CNN',
  'CNN_BiGRU',
  'LSTM',
  'Transformer',
  'LRCN_18',
  'VideoStudent',
  'EEGNet',
  'ShallowConvNet',
  'R3D',
  'SlowFast_50',
];

interface StepCase {
  name: NetworkName;
  batchSize?: number;
  options?: { frames?: number; size?: number; classes?: number };
  timing: Timing;
  /** The tiers to time, each with its minimum speed relative to PyTorch, or null. The wide tier by default. */
  targets?: Partial<Record<Tier, number | null>>;
}

function drawNormalArray(shape: number[]) {
  const random = new Random();
  return { data: new Float32Array(countElements(shape)).map(() => random.normal()), shape };
}

function startTraining({ name, batchSize = 8, options }: Omit<StepCase, 'timing'>) {
  const buildNetwork: (options: never) => tf.LayersModel = BUILDERS[name];
  const network = buildNetwork(options as never);
  const trainer = createTrainer(network, { optimizer: 'adamw', learningRate: LEARNING_RATE });
  const inputs = drawNormalArray([batchSize, ...(network.inputs[0].shape.slice(1) as number[])]);
  const labels = range(batchSize).map((row) => row % 4);
  const tensor = tf.tensor(inputs.data, inputs.shape);
  return {
    inputs,
    labels,
    runStep: () => trainer.step(tensor, labels),
    [Symbol.dispose]() {
      for (const resource of [trainer, network, tensor]) resource.dispose();
    },
  };
}

async function* benchmarkSteps(...cases: StepCase[]): AsyncIterable<Row> {
  for (const stepCase of cases) {
    const { name, options, timing, targets = { wide: 1.2 } } = stepCase;
    let peer: Row['peer'];
    for (const [tier, target] of Object.entries(targets)) {
      const note = await activateTier(tier as Tier);
      using training = startTraining(stepCase);
      const { inputs, labels } = training;
      const milliseconds = await measureMilliseconds(training.runStep, timing);
      if (PEER_NETWORKS.includes(name)) {
        const settings = {
          name,
          labels,
          learning_rate: LEARNING_RATE,
          classes: options?.classes,
          ...timing,
        };
        peer ??= {
          name: 'PyTorch',
          milliseconds: await runPeer<number>('training', 'time_step', settings, { inputs }),
        };
      }
      const shape = name in rawEegModels ? inputs.shape : inputs.shape.slice(0, -1);
      yield {
        work: `${name} step, ${shape.join(' x ')}, ${tier}`,
        milliseconds,
        peer,
        target: target ?? undefined,
        note,
      };
    }
  }
}

function formatHeapSize(): string {
  return `${Math.round((tf.memory() as tf.MemoryInfo & HeapReport).heapBytes / 1e6)} MB`;
}

async function* benchmarkMemory(): AsyncIterable<Row> {
  // Other options create a new heap, so earlier rows do not count toward its peak.
  await useSimdBackend({ threads: 1 });
  await activateTier('wide');
  {
    using teacher = startTraining({ name: 'TCN_CNN' });
    await measureMilliseconds(teacher.runStep);
    const initialSize = formatHeapSize();
    const milliseconds = await measureMilliseconds(teacher.runStep, { warmups: 0, repeats: 1000 });
    yield {
      work: 'TCN_CNN, each of 1,000 steps, wide',
      milliseconds,
      note: `heap ${initialSize} before, ${formatHeapSize()} after`,
    };
  }
  using student = startTraining({ name: 'LRCN_18' });
  const milliseconds = await measureMilliseconds(student.runStep, SINGLE_RUN);
  for (const _ of range(4)) await student.runStep();
  yield { work: 'LRCN_18, the first step, wide', milliseconds, note: `heap peaks at ${formatHeapSize()}` };
}

/**
 * Measures the serial fraction of Amdahl's law: JavaScript and jobs too small to split, as a part of a step on one
 * thread. Jobs are planned for eight threads and run on the calling one, so the result is the same on any core count.
 */
async function* benchmarkSerialFraction(): AsyncIterable<Row> {
  const cases: StepCase[] = [
    { name: 'LRCN_18', timing: { warmups: 2, repeats: 1 } },
    STUDENT_STEP,
    { name: 'TCN_CNN', timing: FAST_STEP },
  ];
  await activateTier('wide', 8);
  for (const stepCase of cases) {
    using training = startTraining(stepCase);
    const { warmups = 0, repeats = 1 } = stepCase.timing;
    const { parallel } = Kernels.prototype;
    let [parallelMilliseconds, finelySplitMilliseconds] = [0, 0];
    Kernels.prototype.parallel = (kernel, itemCount, ...args) => {
      const startTime = performance.now();
      kernel(0, itemCount, 0, ...args);
      const elapsed = performance.now() - startTime;
      if (itemCount > 1) parallelMilliseconds += elapsed;
      if (itemCount >= 32) finelySplitMilliseconds += elapsed;
    };
    for (const _ of range(warmups)) await training.runStep();
    parallelMilliseconds = finelySplitMilliseconds = 0;
    const startTime = performance.now();
    for (const _ of range(repeats)) await training.runStep();
    const totalMilliseconds = performance.now() - startTime;
    Kernels.prototype.parallel = parallel;
    const formatPercent = (milliseconds: number) =>
      `${((100 * milliseconds) / totalMilliseconds).toFixed(1)}%`;
    yield {
      work: `${stepCase.name}, the serial part of a step, wide`,
      milliseconds: (totalMilliseconds - parallelMilliseconds) / repeats,
      note: `${formatPercent(totalMilliseconds - parallelMilliseconds)} of the step on one thread; ${formatPercent(finelySplitMilliseconds)} is in jobs of at least 32 chunks`,
    };
  }
}

/** Times the MNIST network of the Keras examples, from stock layers and trained by stock code. */
async function timeKerasCnn(timing: Timing) {
  const model = tf.sequential({
    layers: [
      tf.layers.conv2d({ inputShape: [28, 28, 1], filters: 32, kernelSize: 3, activation: 'relu' }),
      tf.layers.maxPooling2d({ poolSize: 2 }),
      tf.layers.conv2d({ filters: 64, kernelSize: 3, activation: 'relu' }),
      tf.layers.maxPooling2d({ poolSize: 2 }),
      tf.layers.flatten(),
      tf.layers.dropout({ rate: 0.5 }),
      tf.layers.dense({ units: 10, activation: 'softmax' }),
    ],
  });
  model.compile({ optimizer: 'adam', loss: 'categoricalCrossentropy' });
  const { data, shape } = drawNormalArray([32, 28, 28, 1]);
  const [x, y] = [
    tf.tensor(data, shape),
    tf.oneHot(
      range(32).map((row) => row % 10),
      10,
    ),
  ];
  const predict = await measureMilliseconds(
    () => tf.tidy(() => void (model.predict(x) as tf.Tensor).dataSync()),
    timing,
  );
  const step = await measureMilliseconds(() => model.trainOnBatch(x, y), timing).catch(getErrorMessage);
  for (const resource of [model, x, y]) resource.dispose();
  return { step, predict };
}

async function* benchmarkKerasCnn(): AsyncIterable<Row> {
  await useSimdBackend();
  const ourTimes = await timeKerasCnn(FAST_STEP);
  for (const [backend, timing] of Object.entries({ cpu: SINGLE_RUN, wasm: FAST_STEP })) {
    await tf.setBackend(backend);
    for (const [pass, peerTime] of Object.entries(await timeKerasCnn(timing))) {
      const row = {
        work: `Stock Keras-style CNN, ${pass}, 32 x 28 x 28, portable`,
        milliseconds: Number(ourTimes[pass as keyof typeof ourTimes]),
      };
      yield typeof peerTime === 'number'
        ? { ...row, peer: { name: `tfjs ${backend}`, milliseconds: peerTime } }
        : { ...row, note: `tfjs ${backend} cannot train it: ${peerTime}` };
    }
  }
}

const OTHER_EEG_NETWORKS = (Object.keys(eegModels) as NetworkName[]).filter((name) => name !== 'TCN_CNN');
const STUDENT_STEP: StepCase = {
  name: 'VideoStudent',
  batchSize: 16,
  options: { classes: 27 },
  timing: SLOW_STEP,
};
const PORTABLE_AND_WIDE = { portable: null, wide: 1.2 };

export const benchmarks: Benchmark[] = Object.entries({
  'tcn-cnn': () =>
    benchmarkSteps({ name: 'TCN_CNN', timing: FAST_STEP, targets: { portable: 1.5, wide: 2, BLAS: 2.5 } }),
  lrcn: () =>
    benchmarkSteps({ name: 'LRCN_18', timing: SLOW_STEP, targets: { portable: 1.3, wide: 2, BLAS: 2.5 } }),
  student: () => benchmarkSteps({ ...STUDENT_STEP, targets: PORTABLE_AND_WIDE }),
  'raw-eeg': () =>
    benchmarkSteps(
      { name: 'EEGNet', batchSize: 32, timing: MEDIUM_STEP, targets: PORTABLE_AND_WIDE },
      { name: 'ShallowConvNet', batchSize: 32, timing: MEDIUM_STEP, targets: PORTABLE_AND_WIDE },
    ),
  shapes: () =>
    benchmarkSteps(
      { name: 'TCN_CNN', batchSize: 1, timing: FAST_STEP },
      { name: 'TCN_CNN', batchSize: 32, timing: MEDIUM_STEP },
      { name: 'LRCN_18', batchSize: 1, timing: SLOW_STEP },
      { name: 'LRCN_18', batchSize: 32, options: { frames: 4 }, timing: SLOWEST_STEP },
      { name: 'LRCN_18', options: { frames: 7, size: 97 }, timing: SLOWEST_STEP },
      { name: 'LRCN_18', options: { frames: 8, size: 64 }, timing: SLOW_STEP },
    ),
  eeg: () =>
    benchmarkSteps(
      ...OTHER_EEG_NETWORKS.map((name) => ({
        name,
        timing: PEER_NETWORKS.includes(name) ? FAST_STEP : MEDIUM_STEP,
      })),
    ),
  r3d: () => benchmarkSteps({ name: 'R3D', timing: { warmups: 1, repeats: 1 } }),
  slowfast: () => benchmarkSteps({ name: 'SlowFast_50', timing: SLOWEST_STEP }),
  video: () =>
    benchmarkSteps(
      { name: 'R(2+1)D', batchSize: 2, timing: SLOWEST_STEP },
      { name: 'LRCN_34', timing: SLOWEST_STEP },
      { name: 'SlowFast_32', timing: SLOWEST_STEP },
    ),
  serial: benchmarkSerialFraction,
  memory: benchmarkMemory,
  keras: benchmarkKerasCnn,
}).map(([name, run]) => ({ name: `training/${name}`, run }));
