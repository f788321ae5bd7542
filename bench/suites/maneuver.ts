// Accuracy and speed of @mi/maneuver on human driving, beside scikit-learn. It needs `MI_DATA`.
import { join } from 'node:path';
import { argMax, getDistinctLabels, mean, range, type SignalLog } from '@mi/core';
import { classificationReport, leaveOneGroupOut, pick, type Split, stratifiedFolds } from '@mi/eval';
import { readSignalLog, readTable } from '@mi/io/node';
import { type ManeuverDecision, type ManeuverDrive, ManeuverRecognizer } from '@mi/maneuver';
import { type Benchmark, measureMilliseconds, type Row, runPeer } from '../harness';

const PEER_NAME = 'scikit-learn gradient boosting';
const CLIP_SECONDS = 5.6;
const CLIP_SAMPLE_RATE = 1.25;
const FOLD_SEEDS = [1, 2];

interface Commitment {
  label: string;
  time: number;
}

const getSampleCount = ({ signals }: SignalLog) => Object.values(signals)[0].length;

function getTargetLabels({ log, maneuvers }: ManeuverDrive, horizonSeconds: number): string[] {
  return range(getSampleCount(log)).map((index) => {
    const sampleTime = index / log.sampleRate;
    return (
      maneuvers.find(({ start, end }) => start - horizonSeconds <= sampleTime && sampleTime < end)?.label ??
      'none'
    );
  });
}

/** Cross-validates our recognizer with default options, and the peer on the same folds. */
async function crossValidate(drives: ManeuverDrive[], splits: Split[], horizonSeconds: number) {
  const decisions: ManeuverDecision[][] = [];
  const foldIndices: number[] = [];
  const fitTimes: number[] = [];
  const recognizers = splits.map(({ train, test }, foldIndex) => {
    const startTime = performance.now();
    const recognizer = ManeuverRecognizer.fit(pick(drives, train), { horizonSeconds });
    fitTimes.push(performance.now() - startTime);
    for (const index of test)
      [decisions[index], foldIndices[index]] = [recognizer.recognize(drives[index].log), foldIndex];
    return recognizer;
  });
  const [recognizer] = recognizers;
  const { classes, signals, sampleRate } = recognizer;
  const labels = drives.flatMap((drive) => getTargetLabels(drive, horizonSeconds));
  const frames = drives.flatMap(({ log }) =>
    range(getSampleCount(log)).flatMap((index) => signals.map((name) => log.signals[name][index])),
  );
  const peer = await runPeer<{
    probabilities: number[][];
    fitMilliseconds: number;
    stepMilliseconds: number;
  }>(
    'maneuver',
    'predict_held_out',
    {
      lengths: drives.map(({ log }) => getSampleCount(log)),
      targets: labels.map((label) => classes.indexOf(label)),
      folds: foldIndices,
      sample_rate: sampleRate,
    },
    { frames: { data: Float64Array.from(frames), shape: [labels.length, signals.length] } },
  );
  return { recognizer, decisions, labels, fitMilliseconds: mean(fitTimes), peer };
}

async function readClips(path: string): Promise<ManeuverDrive[]> {
  const table = await readTable(path);
  const labels = table.text('label');
  const columns = table.columns.slice(3).map((name) => [name, table.numbers(name)] as const);
  const clipIds = table.text('clip');
  return Array.from(Map.groupBy(range(table.rowCount), (row) => clipIds[row]).values(), (rows) => ({
    log: {
      sampleRate: CLIP_SAMPLE_RATE,
      signals: Object.fromEntries(columns.map(([name, values]) => [name, pick(values, rows)])),
    },
    maneuvers:
      labels[rows[0]] === 'none' ? [] : [{ start: CLIP_SECONDS, end: CLIP_SECONDS, label: labels[rows[0]] }],
  }));
}

/** Scores each clip's first commitment as Brain4Cars does, with precision and recall averaged over the maneuver classes. */
function scoreFirstCommitments(labels: string[], commitments: (Commitment | undefined)[]) {
  const predicted = commitments.map((commitment) => commitment?.label ?? 'none');
  const perClass = classificationReport(labels, predicted).perClass.filter(({ label }) => label !== 'none');
  const [precision, recall] = (['precision', 'recall'] as const).map((key) =>
    mean(perClass.map((scores) => scores[key])),
  );
  const lastStepTime = CLIP_SECONDS - 1 / CLIP_SAMPLE_RATE;
  const leads = commitments.flatMap((commitment, index) =>
    commitment?.label === labels[index] ? [lastStepTime - commitment.time] : [],
  );
  return { f1: (2 * precision * recall) / (precision + recall), precision, recall, leadSeconds: mean(leads) };
}

const formatClipScores = ({ f1, precision, recall, leadSeconds }: ReturnType<typeof scoreFirstCommitments>) =>
  `F1 ${f1.toFixed(3)} (${precision.toFixed(3)} / ${recall.toFixed(3)}), lead ${leadSeconds.toFixed(2)} s`;

async function* benchmarkBrain4Cars(): AsyncIterable<Row> {
  if (!process.env.MI_DATA)
    return console.error('maneuver/brain4cars is skipped, because MI_DATA is not set');
  const clips = await readClips(join(process.env.MI_DATA, 'vehicle/brain4cars.csv'));
  const labels = clips.map(({ maneuvers }) => maneuvers[0]?.label ?? 'none');
  for (const seed of FOLD_SEEDS) {
    const { recognizer, decisions, fitMilliseconds, peer } = await crossValidate(
      clips,
      stratifiedFolds(labels, { seed }),
      CLIP_SECONDS,
    );
    const commitments = decisions.map((clipDecisions) => clipDecisions.flatMap(({ events }) => events).at(0));
    const stepCount = decisions[0].length;
    const findPeerCommitment = (clip: number, threshold: number) =>
      range(stepCount).flatMap((step) => {
        const probabilities = peer.probabilities[clip * stepCount + step].with(0, 0);
        const classIndex = argMax(probabilities);
        return probabilities[classIndex] >= threshold
          ? [{ label: recognizer.classes[classIndex], time: step / CLIP_SAMPLE_RATE }]
          : [];
      })[0];
    // The peer gets the threshold that is best on the test folds.
    const peerScores = range(13).map((step) =>
      scoreFirstCommitments(
        labels,
        clips.map((_, clip) => findPeerCommitment(clip, 0.35 + step / 20)),
      ),
    );
    yield {
      work: `Brain4Cars, five folds with seed ${seed}, one fit`,
      milliseconds: fitMilliseconds,
      peer: { name: PEER_NAME, milliseconds: peer.fitMilliseconds },
      note: `Ours ${formatClipScores(scoreFirstCommitments(labels, commitments))}; peer ${formatClipScores(peerScores[argMax(peerScores.map(({ f1 }) => f1))])}`,
    };
  }
}

async function readStisim(directory: string) {
  const table = await readTable(join(directory, 'maneuvers.csv'));
  const [files, labels, drivers] = ['file', 'label', 'driver'].map((name) => table.text(name));
  const [starts, ends] = ['start', 'end'].map((name) => table.numbers(name));
  return Promise.all(
    getDistinctLabels(files).map(async (file) => {
      const rows = range(table.rowCount).filter((row) => files[row] === file);
      const maneuvers = rows.map((row) => ({ start: starts[row], end: ends[row], label: labels[row] }));
      return {
        log: await readSignalLog(join(directory, file), { sampleRate: 10 }),
        maneuvers,
        driver: drivers[rows[0]],
      };
    }),
  );
}

async function* benchmarkStisim(): AsyncIterable<Row> {
  if (!process.env.MI_DATA) return console.error('maneuver/stisim is skipped, because MI_DATA is not set');
  const drives = await readStisim(join(process.env.MI_DATA, 'vehicle/stisim'));
  const splits = leaveOneGroupOut(drives.map(({ driver }) => driver));
  const { recognizer, decisions, labels, fitMilliseconds, peer } = await crossValidate(drives, splits, 0);
  const formatF1 = (predicted: string[]) => classificationReport(labels, predicted).macro.f1.toFixed(3);
  const peerLabels = peer.probabilities.map((row) => recognizer.classes[argMax(row)]);
  yield {
    work: 'STISIM, each driver held out, one fit',
    milliseconds: fitMilliseconds,
    peer: { name: PEER_NAME, milliseconds: peer.fitMilliseconds },
    note: `Macro F1: ours ${formatF1(decisions.flat().map(({ label }) => label))}; peer ${formatF1(peerLabels)}`,
  };

  const samples = pick(drives, splits[0].test).flatMap(({ log }) =>
    range(getSampleCount(log)).map((index) =>
      Object.fromEntries(recognizer.signals.map((name) => [name, log.signals[name][index]])),
    ),
  );
  const stream = recognizer.stream();
  const milliseconds = await measureMilliseconds(() => {
    for (const sample of samples) stream.push(sample);
  });
  yield {
    work: 'One live decision',
    milliseconds: milliseconds / samples.length,
    peer: { name: `${PEER_NAME}, one row`, milliseconds: peer.stepMilliseconds },
    note: `${recognizer.signals.length} signals, ${recognizer.classes.length} classes`,
  };
}

export const benchmarks: Benchmark[] = [
  { name: 'maneuver/brain4cars', run: benchmarkBrain4Cars },
  { name: 'maneuver/stisim', run: benchmarkStisim },
];
