import { availableParallelism } from 'node:os';
import { type Dense, Random, range, Scaler } from '@mi/core';
import { Classifier, ClipPreprocessor, clipDataset, exportOnnx, lrcn, tcnCnn } from '@mi/models';
import { renderClip, simulateScenes } from '@mi/simulate';
import { type Benchmark, measureMilliseconds, runPeer, type Timing } from '../harness';
import { activateTier } from '../tiers';

const [FRAME_COUNT, FRAME_SIZE, CLIP_SECONDS] = [16, 112, 3];
const TIMING = { warmups: 8, repeats: 25 };
const SHORT_CALL_TIMING = { warmups: 300, repeats: 301 };

const classes = ['left', 'right', 'normal', 'avoidance'];
const preprocessor = new ClipPreprocessor({ frames: FRAME_COUNT, size: FRAME_SIZE, duration: CLIP_SECONDS });
const createStudent = () => new Classifier({ network: lrcn(), classes, preprocessor });
const renderTunnelClip = () =>
  renderClip(simulateScenes({ count: 4 })[0], { frames: FRAME_COUNT, size: FRAME_SIZE });

/** Times ONNX Runtime on the export of `classifier`. `describeAgreement` compares our probabilities with its own. */
async function timeOnnxRuntime(
  classifier: Classifier,
  inputs: Dense<Uint8Array | Float32Array>,
  timing: Timing,
) {
  const model = await exportOnnx(classifier);
  const { milliseconds, probabilities } = await runPeer<{ milliseconds: number; probabilities: number[] }>(
    'inference',
    'time_onnx_runtime',
    { thread_count: availableParallelism(), ...timing },
    { model: { data: model, shape: [model.length] }, inputs },
  );
  const describeAgreement = (actual: ArrayLike<number> = []) => {
    const maxError = Math.max(...probabilities.map((expected, index) => Math.abs(actual[index] - expected)));
    return `probabilities within ${maxError.toExponential(0)}`;
  };
  return { peer: { name: 'ONNX Runtime', milliseconds }, describeAgreement };
}

const lrcnBenchmark: Benchmark = {
  name: 'models/lrcn',
  async *run() {
    await activateTier('portable');
    const classifier = createStudent();
    const clip = renderTunnelClip();
    const { peer, describeAgreement } = await timeOnnxRuntime(
      classifier,
      { data: clip.data, shape: [1, ...clip.shape] },
      TIMING,
    );
    for (const tier of ['portable', 'wide', 'BLAS'] as const) {
      const tierNote = await activateTier(tier);
      const stream = classifier.stream();
      let pushCount = 0;
      const pushFrame = () =>
        stream.push(clip.pick(pushCount % FRAME_COUNT), (pushCount++ * CLIP_SECONDS) / FRAME_COUNT);
      while (pushCount < FRAME_COUNT - 1) await pushFrame();
      const note = tierNote ?? describeAgreement((await pushFrame())?.probabilities);
      yield {
        work: `LRCN_18 live: a decision for each new frame, ${tier}`,
        milliseconds: await measureMilliseconds(pushFrame, TIMING),
        peer: { ...peer, name: 'ONNX Runtime, whole clip' },
        target: 2,
        note,
      };
      stream.dispose();

      const predictClip = () => classifier.probabilities([clip]);
      yield {
        work: `LRCN_18 on a whole clip, ${tier}`,
        milliseconds: await measureMilliseconds(predictClip, TIMING),
        peer,
        target: tier === 'wide' ? 1 : undefined,
        note: tierNote ?? describeAgreement((await predictClip()).data),
      };
    }
    classifier.dispose();
  },
};

const tcnCnnBenchmark: Benchmark = {
  name: 'models/tcn-cnn',
  async *run() {
    await activateTier('portable');
    const random = new Random();
    const features = { data: Float32Array.from(range(64 * 288), () => random.normal()), shape: [64, 288] };
    const classifier = new Classifier({ network: tcnCnn(), classes, preprocessor: Scaler.fit(features) });
    const cases = [
      { batchSize: 1, timing: SHORT_CALL_TIMING, target: 0.6 },
      { batchSize: 64, timing: TIMING, target: 1 },
    ];
    for (const { batchSize, timing, target } of cases) {
      const trials = { data: features.data.subarray(0, batchSize * 288), shape: [batchSize, 288] };
      const { peer, describeAgreement } = await timeOnnxRuntime(classifier, trials, timing);
      const predictTrials = () => classifier.probabilities(trials);
      for (const tier of ['portable', 'wide'] as const) {
        const tierNote = await activateTier(tier);
        yield {
          work: `TCN_CNN on a batch of ${batchSize}, ${tier}`,
          milliseconds: await measureMilliseconds(predictTrials, timing),
          peer,
          target: tier === 'wide' ? target : undefined,
          note: tierNote ?? describeAgreement((await predictTrials()).data),
        };
      }
    }
    classifier.dispose();
  },
};

const utilitiesBenchmark: Benchmark = {
  name: 'models/utilities',
  async *run() {
    await activateTier('wide');
    const classifier = createStudent();
    const bytes = await classifier.toBytes();
    const clips = Array(8).fill(renderTunnelClip());
    const data = clipDataset({
      clips,
      labels: [...classes, ...classes],
      classes,
      preprocessor,
      augmentation: { mirror: true },
    });
    const tasks = {
      'Augmenting a batch, 8 x 16 x 112 x 112': () => data.load(range(8), 1),
      'Building LRCN_18': () => lrcn().dispose(),
      'Saving LRCN_18 to bytes': () => classifier.toBytes(),
      'Opening LRCN_18 from bytes': () => Classifier.fromBytes(bytes).dispose(),
      'Exporting LRCN_18 to ONNX': () => exportOnnx(classifier),
    };
    for (const [work, operation] of Object.entries(tasks))
      yield { work, milliseconds: await measureMilliseconds(operation, { warmups: 1, repeats: 3 }) };
    classifier.dispose();
  },
};

export const benchmarks = [lrcnBenchmark, tcnCnnBenchmark, utilitiesBenchmark];
