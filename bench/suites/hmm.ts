import { type Dense, Random, range, softmax, sum, toDense, toNested } from '@mi/core';
import { GmmHmm, HmmSpotter } from '@mi/hmm';
import { type Benchmark, measureMilliseconds, type Row, runPeer, type Timing } from '../harness';

interface Workload {
  stateCount: number;
  mixtureCount: number;
  dimensionCount: number;
  covariance: 'full' | 'diagonal';
  sequenceCount: number;
  frameCount: number;
  timing?: Timing;
}

interface PeerResult {
  name: string;
  milliseconds: number;
  logLikelihood: number;
}

const SMALL_MIXTURES: Workload = {
  stateCount: 2,
  mixtureCount: 3,
  dimensionCount: 3,
  covariance: 'full',
  sequenceCount: 150,
  frameCount: 18,
  timing: { warmups: 20, repeats: 31 },
};
const LARGE_MIXTURES: Workload = {
  stateCount: 7,
  mixtureCount: 4,
  dimensionCount: 13,
  covariance: 'full',
  sequenceCount: 90,
  frameCount: 1100,
};
const STATE_COUNTS = [3, 10, 30, 100];
const ITERATION_COUNT = 5;
const PUSH_COUNT = 100_000;

function createStateWorkload(stateCount: number): Workload {
  const timing = { warmups: stateCount < 100 ? 15 : 2, repeats: 11 };
  return {
    stateCount,
    mixtureCount: 1,
    dimensionCount: 8,
    covariance: 'diagonal',
    sequenceCount: 50,
    frameCount: 400,
    timing,
  };
}

/** Creates a model whose Gaussians overlap. That is the slowest case, because EM skips frames of negligible weight. */
function createRandomModel(
  { stateCount, mixtureCount, dimensionCount, covariance }: Workload,
  seed: number,
): GmmHmm {
  const random = new Random(seed);
  const drawNormals = (count: number) => range(count).map(() => random.normal());
  const mapGaussians = <Value>(create: () => Value) =>
    range(stateCount).map(() => range(mixtureCount).map(create));
  const drawCovariance = () => {
    const factor = range(dimensionCount).map(() => drawNormals(dimensionCount));
    const matrix = factor.map((a, row) =>
      factor.map(
        (b, column) =>
          sum(a.map((value, k) => value * b[k])) / dimensionCount / 2 + Number(row === column) / 2,
      ),
    );
    return covariance === 'full' ? matrix : matrix.map((row, index) => row[index]);
  };
  return new GmmHmm({
    start: softmax(drawNormals(stateCount)),
    transitions: range(stateCount).map((from) =>
      softmax(drawNormals(stateCount).map((logit, to) => logit + 3 * Number(from === to))),
    ),
    weights: range(stateCount).map(() => softmax(drawNormals(mixtureCount), 2)),
    means: mapGaussians(() => drawNormals(dimensionCount)),
    covariance,
    covariances: mapGaussians(drawCovariance),
  });
}

/** Returns the fastest peer, and a note with the best time of each other one. */
function rankPeers(results: PeerResult[]) {
  const byName = Map.groupBy(
    results.toSorted((a, b) => a.milliseconds - b.milliseconds),
    ({ name }) => name,
  );
  const [peer, ...others] = Array.from(byName.values(), ([fastest]) => fastest);
  return {
    peer,
    otherTimes: others.map(({ name, milliseconds }) => `${name} ${milliseconds.toFixed(0)} ms`).join(', '),
  };
}

/** Draws sequences from one random model, and scores them with, or fits them from, another. */
async function* compareWithPeers(workload: Workload): AsyncIterable<Row> {
  const { stateCount, mixtureCount, dimensionCount, covariance, sequenceCount, frameCount, timing } =
    workload;
  const source = createRandomModel(workload, 1);
  const model = createRandomModel(workload, 2);
  const ndarrays = range(sequenceCount).map((seed) => source.sample(frameCount, { seed }).sequence);
  const nestedArrays = ndarrays.map((sequence) => toNested(sequence));
  const { start, transitions, weights, means, covariances } = model;
  const sequences: Dense = toDense('bench', 'sequences', ndarrays, { rank: 3 });
  const arrays = { start, transitions, weights, means, covariances, sequences };
  const results = await runPeer<Record<'fit' | 'score' | 'scoreEach', PeerResult[]>>(
    'hmm',
    'measure_peers',
    { iteration_count: ITERATION_COUNT },
    arrays,
  );
  const title = `${stateCount} x ${mixtureCount} ${covariance}, ${dimensionCount}-D, ${sequenceCount} x ${frameCount} frames`;

  const fitPeers = rankPeers(results.fit);
  const formatPerFrame = (logLikelihood: number) => (logLikelihood / sequenceCount / frameCount).toFixed(3);
  for (const [inputForm, input] of Object.entries({ ndarrays, 'nested arrays': nestedArrays })) {
    const fitModel = () => GmmHmm.fit(input, { init: model, maxIterations: ITERATION_COUNT, tolerance: 0 });
    yield {
      work: `${ITERATION_COUNT} EM iterations, ${title}, ${inputForm}`,
      milliseconds: await measureMilliseconds(fitModel, timing),
      peer: fitPeers.peer,
      note: `${fitPeers.otherTimes}; log-likelihood per frame ${formatPerFrame(fitModel().report.logLikelihood)}, peer ${formatPerFrame(fitPeers.peer.logLikelihood)}`,
    };
  }

  const scorers = {
    'one call, ndarrays': () => sum(model.logLikelihoods(ndarrays)),
    'one call per sequence, ndarrays': () => sum(ndarrays.map((sequence) => model.logLikelihood(sequence))),
    'one call per sequence, nested arrays': () =>
      sum(nestedArrays.map((sequence) => model.logLikelihood(sequence))),
  };
  for (const [callForm, scoreSequences] of Object.entries(scorers)) {
    const scorePeers = rankPeers(callForm.includes('per sequence') ? results.scoreEach : results.score);
    yield {
      work: `Scoring, ${title}, ${callForm}`,
      milliseconds: await measureMilliseconds(scoreSequences, timing),
      peer: scorePeers.peer,
      note: `${scorePeers.otherTimes}; relative difference ${Math.abs(scoreSequences() / scorePeers.peer.logLikelihood - 1).toExponential(0)}`,
    };
  }
}

/** Returns an AIO-HMM's options and training data: three observed columns, then two inputs. */
function createInputOutputWorkload() {
  const random = new Random(3);
  const source = createRandomModel({ ...SMALL_MIXTURES, stateCount: 3, mixtureCount: 1 }, 1);
  const sequences = range(100).map((seed) => {
    const { sequence, path } = source.sample(1000, { seed });
    return toNested(sequence).map((frame, index) => [...frame, random.normal(path[index]), random.normal()]);
  });
  return {
    sequences,
    options: {
      states: 3,
      autoregressiveOrder: 1,
      emissionInputs: [3, 4],
      transitionInputs: [3, 4],
      restarts: 1,
    },
  };
}

async function timePushes(
  work: string,
  stream: { push(frame: number[]): unknown },
  frames: number[][],
): Promise<Row> {
  const milliseconds = await measureMilliseconds(() => {
    for (const frame of frames) stream.push(frame);
  });
  return { work: `One push, ${work}`, milliseconds: milliseconds / frames.length };
}

async function* measureStreams(): AsyncIterable<Row> {
  const model = createRandomModel(SMALL_MIXTURES, 1);
  const frames = toNested(model.sample(PUSH_COUNT).sequence);
  for (const options of [{}, { lag: 10 }, { window: 18 }])
    yield await timePushes(
      `2 x 3 full, 3-D, options ${JSON.stringify(options)}`,
      model.stream(options),
      frames,
    );

  const { sequences, options } = createInputOutputWorkload();
  const inputOutputModel = GmmHmm.fit(sequences.slice(0, 5), options);
  yield await timePushes('AIO-HMM, 3 states, 3-D, 2 inputs', inputOutputModel.stream(), sequences.flat());

  const [background, ...models] = range(5).map((seed) =>
    createRandomModel({ ...SMALL_MIXTURES, stateCount: 5, mixtureCount: 1 }, seed),
  );
  const spotter = new HmmSpotter(range(4), models, { background });
  yield await timePushes(
    'spotter of 5 models x 5 states, 3-D, lag 25',
    spotter.stream({ lag: 25 }),
    frames.slice(0, PUSH_COUNT / 5),
  );
}

async function* measureInputOutputFit(): AsyncIterable<Row> {
  const { sequences, options } = createInputOutputWorkload();
  const fitModel = () => GmmHmm.fit(sequences, options);
  yield {
    work: 'Fit to convergence, AIO-HMM, 3 states, 3-D, 2 inputs, 100 x 1000 frames',
    milliseconds: await measureMilliseconds(fitModel, { warmups: 0, repeats: 1 }),
    note: `${fitModel().report.iterations} iterations`,
  };
}

async function* measureScaling(): AsyncIterable<Row> {
  const init = createRandomModel(SMALL_MIXTURES, 2);
  const source = createRandomModel(SMALL_MIXTURES, 1);
  const allSequences = range(10_000).map((seed) => source.sample(1000, { seed }).sequence);
  for (const sequenceCount of [100, 1000, 10_000]) {
    const sequences = allSequences.slice(0, sequenceCount);
    const initialBytes = process.memoryUsage.rss();
    const fitModel = () => GmmHmm.fit(sequences, { init, maxIterations: ITERATION_COUNT, tolerance: 0 });
    yield {
      work: `${ITERATION_COUNT} EM iterations, 2 x 3 full, 3-D, ${sequenceCount} x 1000 frames`,
      milliseconds: await measureMilliseconds(fitModel, {
        warmups: sequenceCount < 10_000 ? 1 : 0,
        repeats: 1,
      }),
      note: `the process grew by ${Math.max(0, Math.round((process.memoryUsage.rss() - initialBytes) / 1e6))} MB`,
    };
  }
}

export const benchmarks: Benchmark[] = [
  ...STATE_COUNTS.map((stateCount) => ({
    name: `hmm/states-${String(stateCount).padStart(3, '0')}`,
    run: () => compareWithPeers(createStateWorkload(stateCount)),
  })),
  { name: 'hmm/mixtures-small', run: () => compareWithPeers(SMALL_MIXTURES) },
  { name: 'hmm/mixtures-large', run: () => compareWithPeers(LARGE_MIXTURES) },
  { name: 'hmm/input-output', run: measureInputOutputFit },
  { name: 'hmm/stream', run: measureStreams },
  { name: 'hmm/scaling', run: measureScaling },
];
