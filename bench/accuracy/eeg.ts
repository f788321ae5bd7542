// Blink removal and motor imagery on public recordings, for docs/results/eeg.md.
// Usage: MI_DATA=directory pnpm exec tsx bench/accuracy/eeg.ts
import { join } from 'node:path';
import { mean, Random, type Recording, range } from '@mi/core';
import {
  averageReference,
  type BandCovariances,
  bandCovariances,
  bandPower,
  bandpass,
  epoch,
  Fbcsp,
  type FbcspOptions,
  Ica,
  joinTrials,
  Lda,
  selectChannels,
  TangentSpace,
  welch,
} from '@mi/eeg-dsp';
import { accuracy } from '@mi/eval';
import { readEeg } from '@mi/io/node';

const readRecording = (path: string) => readEeg(join(process.env.MI_DATA ?? '', 'eeg', path));
const printRow = (...cells: (string | number)[]) => console.log(`| ${cells.join(' | ')} |`);
const formatPercent = (fraction: number) => `${(100 * fraction).toFixed(1)}%`;

const sample = bandpass(await readRecording('eeglab-sample/eeglab_data.set'), { lowHz: 1, highHz: 49 });
const getFrontalMagnitudes = (recording: Recording) =>
  selectChannels(recording, ['FPz']).data.data.map(Math.abs);
const computeAlphaPower = (recording: Recording) =>
  mean(bandPower(welch(selectChannels(recording, ['O1', 'Oz', 'O2'])), { lowHz: 8, highHz: 13 }));
const before = getFrontalMagnitudes(sample);
const peakIndices = range(before.length).filter(
  (index) => before[index] > 100 && before[index] > before[index - 1] && before[index] >= before[index + 1],
);
const withoutEog = selectChannels(
  sample,
  sample.channels.filter((name) => !name.startsWith('EOG')),
);

printRow(
  'Method',
  'EOG channels',
  'Components removed',
  `Reduction at the ${peakIndices.length} FPz peaks`,
  'Change of 8-13 Hz power',
);
for (const method of ['infomax', 'fastica'] as const) {
  for (const recording of [sample, withoutEog]) {
    const ica = Ica.fit(recording, { method });
    const removed = ica.findArtifacts(recording).map(({ component }) => component);
    const clean = ica.remove(recording, removed);
    const after = getFrontalMagnitudes(clean);
    const reduction =
      1 - mean(peakIndices.map((index) => after[index])) / mean(peakIndices.map((index) => before[index]));
    printRow(
      method,
      recording === sample ? 'yes' : 'no',
      `${removed.length} of ${ica.components}`,
      formatPercent(reduction),
      formatPercent(computeAlphaPower(clean) / computeAlphaPower(sample) - 1),
    );
  }
}

async function readRun(subject: string, run: number, T1: string, T2: string) {
  const recording = await readRecording(`physionet-mi/${subject}R${String(run).padStart(2, '0')}.edf`);
  return epoch(averageReference(recording), { labels: { T1, T2 }, start: 0.5, end: 3.5 });
}

const readRunPairs = (subject: string) =>
  Promise.all(
    [4, 8, 12].map(async (run) =>
      joinTrials([
        await readRun(subject, run, 'left', 'right'),
        await readRun(subject, run + 2, 'fists', 'feet'),
      ]),
    ),
  );
const subjects = await Promise.all(['S001', 'S042'].map(readRunPairs));
const covariances = subjects.map((pairs) => pairs.map((pair) => bandCovariances(pair)));

function printAccuracies(
  name: string,
  data: BandCovariances[][],
  fit: (train: BandCovariances) => Fbcsp | TangentSpace,
): void {
  const accuracies = data.map((pairs) =>
    mean(
      pairs.map((heldOut) => {
        const train = joinTrials(pairs.filter((pair) => pair !== heldOut));
        const model = fit(train);
        return accuracy(
          heldOut.labels,
          Lda.fit(model.transform(train), train.labels).predict(model.transform(heldOut)),
        );
      }),
    ),
  );
  printRow(name, ...[...accuracies, mean(accuracies)].map((value) => value.toFixed(3)));
}

const createFbcspFitter = (options?: FbcspOptions) => (train: BandCovariances) => Fbcsp.fit(train, options);
const random = new Random(1);
console.log();
printRow('Features into LDA', 'S001', 'S042', 'Mean');
printAccuracies('FBCSP, default', covariances, createFbcspFitter());
printAccuracies("FBCSP, `preset: 'paper'`", covariances, createFbcspFitter({ preset: 'paper' }));
printAccuracies(
  'Tangent space, default',
  subjects.map((pairs) => pairs.map((pair) => bandCovariances(pair, { bands: [[8, 30]] }))),
  (train) => TangentSpace.fit(train),
);
printAccuracies(
  'FBCSP, labels shuffled',
  covariances.map((pairs) => pairs.map((pair) => ({ ...pair, labels: random.toShuffled(pair.labels) }))),
  createFbcspFitter(),
);
