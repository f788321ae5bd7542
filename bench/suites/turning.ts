import { join } from 'node:path';
import { type DriveLog, type DriveSample, type LabeledDrive, range, sum } from '@mi/core';
import { balancedAccuracy, metricInterval } from '@mi/eval';
import { readDriveLog, readTable } from '@mi/io/node';
import { simulateTurns } from '@mi/simulate';
import { evaluateTurns, extractTurns, FRAME_COLUMNS, TurnRecognizer } from '@mi/turning';
import { type Benchmark, measureMilliseconds, type Row, runPeer } from '../harness';

const WINDOW_FRAME_COUNT = 6;

function toSamples({ signals }: DriveLog): DriveSample[] {
  const columns = Object.entries(signals);
  return range(columns[0][1].length).map((index) =>
    Object.fromEntries(columns.map(([name, values]) => [name, values[index]])),
  );
}

async function* benchmarkLive(): AsyncIterable<Row> {
  const [testDrive, ...training] = simulateTurns();
  const recognizer = TurnRecognizer.fit(training);
  const { lower, gate } = recognizer;
  const [{ frames }] = extractTurns([testDrive], { gate });
  const window = frames
    .slice(0, WINDOW_FRAME_COUNT)
    .map((frame) => lower.features.map((name) => frame[FRAME_COLUMNS.indexOf(name)]));
  const { start, transitions, weights, means, covariances } = lower.models[0].toJSON();
  const peerResult = await runPeer<{ milliseconds: number; logLikelihood: number }>(
    'turning',
    'score_window',
    {
      start,
      transitions,
      weights,
      means,
      covariances,
      window,
    },
  );
  const peer = { name: 'hmmlearn, one model on 0.6 s', milliseconds: peerResult.milliseconds };

  const measureMillisecondsPerSample = async (samples: DriveSample[]) => {
    const stream = recognizer.stream();
    const repeatCount = Math.ceil(50_000 / samples.length);
    const pushSamples = () => {
      for (let repeat = 0; repeat < repeatCount; repeat++) for (const sample of samples) stream.push(sample);
    };
    return (await measureMilliseconds(pushSamples)) / repeatCount / samples.length;
  };
  const driveSamples = toSamples(testDrive.log);
  // Straight samples are cheap, so these in-turn samples are repeated: each one runs both layers.
  const startIndex = Math.round(testDrive.turns[0].start * testDrive.log.sampleRate);
  const inTurnSamples = driveSamples.slice(startIndex + 25, startIndex + 30);
  const difference = Math.abs(peerResult.logLikelihood - lower.models[0].logLikelihood(window));
  const note = `2 GHMMs of 2 x ${lower.models[0].mixtures} full, ${lower.features.length}-D; likelihoods agree to ${difference.toExponential(0)}`;
  yield {
    work: 'One live decision, inside a turn',
    milliseconds: await measureMillisecondsPerSample(inTurnSamples),
    peer,
    target: 100,
    note,
  };
  yield {
    work: 'One live decision, mean over a drive',
    milliseconds: await measureMillisecondsPerSample(driveSamples),
    peer,
    target: 100,
  };
}

async function* benchmarkFit(): AsyncIterable<Row> {
  for (const turnCount of [37, 374, 3740]) {
    const drives = simulateTurns({ turns: turnCount });
    const milliseconds = await measureMilliseconds(
      () => TurnRecognizer.fit(drives),
      turnCount > 1000 ? { warmups: 0, repeats: 1 } : { warmups: 1, repeats: 3 },
    );
    yield { work: `Fitting to ${turnCount} simulated turns`, milliseconds };
  }
}

async function readKitti(directory: string): Promise<LabeledDrive[]> {
  const table = await readTable(join(directory, 'turns.csv'));
  const [files, labels, starts, ends] = [
    table.text('file'),
    table.text('label'),
    table.numbers('start'),
    table.numbers('end'),
  ];
  const getTurns = (name: string) =>
    files.flatMap((file, row) =>
      file === name ? [{ start: starts[row], end: ends[row], label: labels[row] }] : [],
    );
  return Promise.all(
    range(6)
      .map((index) => `0${index}.csv`)
      .map(async (name) => ({ log: await readDriveLog(join(directory, name)), turns: getTurns(name) })),
  );
}

/** Accuracy beside scikit-learn's simple classifiers, which are given the true onset. It needs `MI_DATA`. */
async function* benchmarkKitti(): AsyncIterable<Row> {
  if (!process.env.MI_DATA) return console.error('turning/kitti is skipped, because MI_DATA is not set');
  const drives = await readKitti(join(process.env.MI_DATA, 'vehicle/kitti'));
  const turns = drives.flatMap(({ log, turns }, drive) => {
    const samples = toSamples(log) as Required<DriveSample>[];
    return turns.map(({ start, label }) => ({
      label,
      drive,
      samples: samples.slice(Math.round(10 * start)),
    }));
  });
  const labels = turns.map(({ label }) => label);
  for (const seconds of [0.6, 2]) {
    const windows = turns.map(({ samples }) => {
      const window = samples.slice(0, Math.round(10 * seconds) + 1);
      const directionSign = Math.sign(sum(window.map(({ yawRate }) => yawRate)));
      return window.map(({ speed, yawRate, lateralAcceleration }) => [
        speed,
        directionSign * yawRate,
        directionSign * lateralAcceleration,
      ]);
    });
    const peers = await runPeer<Record<string, string[]>>('turning', 'predict_held_out', {
      windows,
      labels,
      drives: turns.map(({ drive }) => drive),
    });
    const startTime = performance.now();
    const outcomes = evaluateTurns(drives, { times: [seconds] }).turns;
    const milliseconds = performance.now() - startTime;
    const methods = {
      Hybrid: outcomes.map(({ answers }) => answers.hybrid[0]),
      'GHMM alone': outcomes.map(({ answers }) => answers.ghmm[0]),
      'RBF network alone': outcomes.map(({ answers }) => answers.network[0]),
      'Logistic regression alone': outcomes.map(({ answers }) => answers.regression[0]),
      ...peers,
    };
    const descriptions = Object.entries(methods).map(([name, predictions]) => {
      const { estimate, low, high } = metricInterval(balancedAccuracy, labels, predictions, {
        strata: labels,
      });
      return `${name} ${estimate.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)})`;
    });
    yield {
      work: `KITTI, each drive held out, at ${seconds} s`,
      milliseconds,
      note: descriptions.join('; '),
    };
  }
}

export const benchmarks: Benchmark[] = [
  { name: 'turning/live', run: benchmarkLive },
  { name: 'turning/fit', run: benchmarkFit },
  { name: 'turning/kitti', run: benchmarkKitti },
];
