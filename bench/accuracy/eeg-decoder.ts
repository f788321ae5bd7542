// EegDecoder on public recordings, beside pyRiemann, for docs/results/eeg.md.
// Usage: MI_DATA=directory MI_PEERS=prefix pnpm exec tsx bench/accuracy/eeg-decoder.ts
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { argMax, mean } from '@mi/core';
import {
  type Classification,
  type DecoderOptions,
  type DecoderRun,
  EegDecoder,
  type FeatureKind,
} from '@mi/eeg-dsp';
import { readEeg } from '@mi/io/node';
import { runPeer } from '../harness';

interface Outcome {
  subject: string;
  isCorrect: number;
  confidence: number;
}

const WINDOW = { start: 0.5, end: 3.5 };
const OPTIONS = { labels: ['T1', 'T2'], ...WINDOW };

const getDataPath = (...path: string[]) => join(process.env.MI_DATA ?? '', 'eeg', ...path);
const printRow = (...cells: string[]) => console.log(`| ${cells.join(' | ')} |`);
const formatMean = (values: number[]) => mean(values).toFixed(3);
/** The defaults were chosen on the subjects with even numbers. */
const isOddSubject = (subject: string) => Number(subject.slice(1)) % 2 === 1;

function toOutcome(
  subject: unknown,
  actual: string | undefined,
  { label, probabilities }: Classification,
): Outcome {
  return { subject: String(subject), isCorrect: Number(label === actual), confidence: probabilities[label] };
}

function printOutcomes(name: string, outcomes: Omit<Outcome, 'confidence'>[], confidences?: number[]): void {
  const oddSubjectOutcomes = outcomes.filter(({ subject }) => isOddSubject(subject));
  printRow(
    name,
    ...[outcomes, oddSubjectOutcomes].map((items) => formatMean(items.map(({ isCorrect }) => isCorrect))),
    confidences ? formatMean(confidences) : '',
  );
}

const printOutcomesWithConfidence = (name: string, outcomes: Outcome[]) =>
  printOutcomes(
    name,
    outcomes,
    outcomes.map(({ confidence }) => confidence),
  );

function crossValidate(runs: DecoderRun[], options: DecoderOptions & { folds?: number }): Outcome[] {
  return EegDecoder.crossValidate(runs, options)
    .flatMap(({ test }) =>
      test.map(({ trial, result }) => toOutcome(runs[trial.run].subject, trial.label, result)),
    )
    .toArray();
}

const names = readdirSync(getDataPath('physionet-motor'))
  .filter((name) => name.endsWith('.edf'))
  .sort();
const paths = names.map((name) => getDataPath('physionet-motor', name));
const runs = await Promise.all(
  paths.map(async (path, index) => ({ recording: await readEeg(path), subject: names[index].slice(0, 4) })),
);
const runsBySubject = Map.groupBy(runs, ({ subject }) => subject);
const subjects = [...runsBySubject.keys()];

printRow('Each subject held out in turn', `All ${subjects.length}`, 'Odd-numbered', 'Mean confidence');
const peerAccuracies = await runPeer<number[]>('eeg', 'score_recentered_tangent_space', {
  paths,
  subjects: runs.map(({ subject }) => subject),
  ...WINDOW,
});
printOutcomes(
  'pyRiemann',
  subjects.map((subject, index) => ({ subject, isCorrect: peerAccuracies[index] })),
);

const outcomes = { adapted: [] as Outcome[], online: [] as Outcome[] };
const kindOutcomes = new Map<FeatureKind, Omit<Outcome, 'confidence'>[]>();
for (const { decoder, test } of EegDecoder.crossValidate(runs, { ...OPTIONS, folds: subjects.length })) {
  const { subject } = runs[test[0].trial.run];
  for (const { trial, result } of test) {
    outcomes.adapted.push(toOutcome(subject, trial.label, result));
    for (const [kind, scores] of Object.entries(result.scores)) {
      kindOutcomes
        .getOrInsert(kind as FeatureKind, [])
        .push({ subject, isCorrect: Number(decoder.classes[argMax(scores)] === trial.label) });
    }
  }
  const stream = decoder.stream({ trigger: 'events' });
  for (const { recording } of runsBySubject.get(subject) ?? []) {
    const events = recording.events.map(({ onset, label }) => ({ onset: stream.time + onset, label }));
    const decisions = [...stream.push(recording.data, events), ...stream.markGap(60)];
    outcomes.online.push(...decisions.map((decision) => toOutcome(subject, decision.event, decision)));
  }
}
printOutcomesWithConfidence('Default, adapted', outcomes.adapted);
printOutcomesWithConfidence('Default, online from the first trial', outcomes.online);
printOutcomesWithConfidence(
  'Band power only',
  crossValidate(runs, { ...OPTIONS, features: ['tangent-space', 'fbcsp'], folds: subjects.length }),
);
for (const [kind, items] of kindOutcomes) printOutcomes(`${kind} only`, items);

console.log();
printRow(
  'Each run held out in turn, within a subject',
  `All ${subjects.length}`,
  'Odd-numbered',
  'Mean confidence',
);
printOutcomesWithConfidence(
  'Default',
  [...runsBySubject.values()].flatMap((subjectRuns) => crossValidate(subjectRuns, OPTIONS)),
);

console.log();
printRow('EEGLAB sample: stimulus against the second before', 'Accuracy');
const sample = await readEeg(getDataPath('eeglab-sample/eeglab_data.set'));
const stimuli = sample.events.filter(({ label }) => label === 'square');
const recording = {
  ...sample,
  events: stimuli.flatMap((event) => [{ ...event, onset: event.onset - 1, label: 'rest' }, event]),
};
for (const features of [undefined, ['amplitude'], ['tangent-space', 'fbcsp']] as const) {
  const results = crossValidate([{ recording }], { start: 0, end: 0.6, features });
  printRow(features?.join(' and ') ?? 'Default', formatMean(results.map(({ isCorrect }) => isCorrect)));
}
