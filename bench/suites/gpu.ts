// Training on a hardware GPU. For the PyTorch column, MI_PEERS must name an environment with a CUDA build of PyTorch.
import { argMax, countElements, mean, median, Random, range, sum } from '@mi/core';
import {
  ClipPreprocessor,
  clipDataset,
  createTrainer,
  createVideoStudent,
  eegModels,
  predictLogits,
  videoModels,
} from '@mi/models';
import { renderClip, simulateScenes, TUNNEL_LABELS } from '@mi/simulate';
import { memoryStore, planStudy, studyData, trainStudent } from '@mi/study';
import { findGpuAdapter, type Precision, profileGpuDispatches, useGpuBackend } from '@mi/tfjs-gpu';
import * as tf from '@tensorflow/tfjs';
import { type Benchmark, measureMilliseconds, type Row, runPeer } from '../harness';

const LEARNING_RATE = 3e-5;
const TIMING = { warmups: 10, repeats: 31 };
const EEG_SHAPE = [8, 288, 1];
const VIDEO_SHAPE = [8, 16, 112, 112, 3];
const INPUT_SHAPES = {
  LRCN_18: VIDEO_SHAPE,
  R3D: VIDEO_SHAPE,
  SlowFast_50: VIDEO_SHAPE,
  TCN_CNN: EEG_SHAPE,
  Transformer: EEG_SHAPE,
  LSTM: EEG_SHAPE,
};
/** The paper's number of clips. */
const CLIP_COUNT = 156;

type NetworkName = keyof typeof INPUT_SHAPES;
type PeerTimes = Record<NetworkName, Record<'float32' | 'default' | 'graph', number>>;

const adapter = await findGpuAdapter();
const precisions: Precision[] = adapter?.supportsMixedPrecision ? ['float32', 'mixed'] : ['float32'];

async function measureStep(name: NetworkName) {
  const network = { ...eegModels, ...videoModels }[name]();
  const trainer = createTrainer(network, { optimizer: 'adamw', learningRate: LEARNING_RATE });
  const shape = INPUT_SHAPES[name];
  const random = new Random();
  const inputs = tf.tensor(
    new Float32Array(countElements(shape)).map(() => random.uniform(-2, 2)),
    shape,
  );
  const runStep = () =>
    trainer.step(
      inputs,
      range(shape[0]).map((row) => row % 4),
    );
  const firstMilliseconds = await measureMilliseconds(runStep, { warmups: 0, repeats: 1 });
  const milliseconds = await measureMilliseconds(runStep, TIMING);
  const dispatches = await profileGpuDispatches(runStep);
  for (const resource of [trainer, network, inputs]) resource.dispose();
  const gigabytes = sum(dispatches.map(({ byteCount }) => byteCount)) / 1e9;
  const note = `first step ${(firstMilliseconds / 1000).toFixed(1)} s; ${dispatches.length} dispatches on ${gigabytes.toFixed(2)} GB`;
  return { milliseconds, note };
}

async function* timeSteps(): AsyncIterable<Row> {
  const request = { shapes: INPUT_SHAPES, learning_rate: LEARNING_RATE, ...TIMING };
  const peerTimes = await runPeer<PeerTimes | null>('gpu', 'time_steps', request);
  for (const name of Object.keys(INPUT_SHAPES) as NetworkName[]) {
    for (const precision of precisions) {
      await useGpuBackend({ precision });
      const { milliseconds, note } = await measureStep(name);
      const times = peerTimes?.[name];
      const mode = precision === 'float32' ? 'float32' : 'default';
      yield {
        work: `${name} step, ${INPUT_SHAPES[name].slice(0, -1).join(' x ')}, ${precision}`,
        milliseconds,
        peer: times && { name: `PyTorch ${mode}`, milliseconds: times[mode] },
        note: times ? `${note}; PyTorch in a bfloat16 CUDA graph ${times.graph.toFixed(2)} ms` : note,
      };
    }
  }
}

/** Times the library calls of `mi distill train --preset paper` and `mi distill study --preset paper --dry-run`. */
async function* timePaperStudy(): AsyncIterable<Row> {
  const random = new Random();
  const clips = simulateScenes({ count: CLIP_COUNT }).map((scene) => ({
    id: scene.id,
    label: scene.label,
    video: renderClip(scene, { frames: 16, size: 112 }),
    features: range(288).map(() => random.normal(scene.bend, 10)),
  }));
  const data = studyData({ clips, simulated: true });
  for (const precision of precisions) {
    await useGpuBackend({ precision });
    const epochEndTimes = new Map<string, number[]>();
    await trainStudent(data, {
      preset: 'paper',
      student: { epochs: 8 },
      teacher: { epochs: 1 },
      store: memoryStore(),
      onProgress({ epoch }) {
        if (epoch) epochEndTimes.getOrInsert(epoch.run, []).push(performance.now());
      },
    });
    const durations = [...epochEndTimes.values()].flatMap((times) =>
      times.slice(1).map((end, index) => end - times[index]),
    );
    const work = `An LRCN_18 epoch of \`mi distill train\` on ${CLIP_COUNT} simulated clips, ${precision}`;
    yield { work, milliseconds: median(durations), note: 'with loading, augmentation and validation' };
    const { estimate } = await planStudy(data, { preset: 'paper' });
    const note = `${(estimate.seconds / 3600).toFixed(1)} hours for ${estimate.runs} runs`;
    yield { work: `The paper's study, estimated, ${precision}`, milliseconds: 1000 * estimate.seconds, note };
  }
}

/** Trains the default student from scratch with three seeds per precision, and tests it on other simulated clips. */
async function* compareAccuracy(): AsyncIterable<Row> {
  const shape = { frames: 8, size: 64 };
  const preprocessor = new ClipPreprocessor(shape);
  const createDataset = (count: number, seed: number) => {
    const scenes = simulateScenes({ count, seed });
    const clips = scenes.map((scene) => renderClip(scene, shape));
    return clipDataset({
      clips,
      labels: scenes.map(({ label }) => label),
      classes: TUNNEL_LABELS,
      preprocessor,
      augmentation: { mirror: true },
    });
  };
  const [training, test] = [createDataset(CLIP_COUNT, 1), createDataset(400, 2)];
  for (const precision of precisions) {
    await useGpuBackend({ precision });
    const [durations, accuracies]: number[][] = [[], []];
    for (const seed of [1, 2, 3]) {
      const network = createVideoStudent({ ...shape, seed });
      const trainer = createTrainer(network, { optimizer: 'adamw', learningRate: 4e-4 });
      const fitNetwork = () =>
        trainer.fit(training, { steps: 400, batchSize: 16, schedule: { decay: 'cosine' }, seed });
      durations.push(await measureMilliseconds(fitNetwork, { warmups: 0, repeats: 1 }));
      const {
        data,
        shape: [clipCount, classCount],
      } = await predictLogits(network, test);
      const predictions = range(clipCount).map((clip) =>
        argMax(data.subarray(clip * classCount, (clip + 1) * classCount)),
      );
      accuracies.push(mean(predictions.map((label, clip) => Number(label === test.labels[clip]))));
      for (const resource of [trainer, network]) resource.dispose();
    }
    const note = `accuracy on 400 simulated clips: ${accuracies.map((accuracy) => accuracy.toFixed(3)).join(', ')}`;
    yield {
      work: `400 steps of the default student, 16 x 8 x 64 x 64, ${precision}`,
      milliseconds: median(durations),
      note,
    };
  }
}

console.error(adapter ? `GPU: ${adapter.name}` : 'The gpu suite is skipped: no hardware GPU was found');

export const benchmarks: Benchmark[] = adapter
  ? [
      { name: 'gpu/steps', run: timeSteps },
      { name: 'gpu/study', run: timePaperStudy },
      { name: 'gpu/accuracy', run: compareAccuracy },
    ]
  : [];
