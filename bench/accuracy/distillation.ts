// Runs `mi distill train` on UTD-MHAD and Thunderhill, and prints the table of docs/results/distillation.md.
// Usage: MI_DATA=directory pnpm exec tsx bench/accuracy/distillation.ts [--jobs 4] [--only pattern] [-- flags of mi]
// --validate scores held-out training clips in place of the test clips, for choosing defaults.
// Finished jobs are kept in --out, so an interrupted command resumes. The table shows all that are there.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs, promisify } from 'node:util';
import { mean, Random, range, standardDeviation } from '@mi/core';
import { readTable } from '@mi/io/node';
import type { Score, StudyReport } from '@mi/study';

const DATA_SETS = [
  { name: 'UTD-MHAD', path: 'paired/utd-mhad', concatenated: true },
  { name: 'Thunderhill', path: 'video/thunderhill', concatenated: false },
];
const LABEL_SETS = [
  { name: 'small', title: 'Small set', seeds: [1, 2, 3] },
  { name: 'unlabeled', title: 'Small set, the rest unlabeled', seeds: [1, 2, 3] },
  { name: 'all', title: 'All labels', seeds: [1] },
];
// Validation only selects and calibrates the saved student, so the tested refits are the same without it.
const COMMON_FLAGS = ['--frames', '8', '--size', '64', '--no-validation'];
/** In the order in which they run. The later ones reuse the stored students of the first. */
const VARIANTS = [
  { name: 'default', args: [] },
  { name: 'paper', args: ['--loss', 'paper', '--temperature', '20', '--imitation', '1'] },
  { name: 'controls', args: ['--controls'] },
];

const { values: flags, positionals: extraFlags } = parseArgs({
  options: {
    out: { type: 'string', default: 'out/distillation-table' },
    jobs: { type: 'string', default: '1' },
    only: { type: 'string', default: '' },
    validate: { type: 'boolean', default: false },
    mi: { type: 'string' },
  },
  allowPositionals: true,
});

type Clip = Record<string, string>;

/** Drops the test clips, and tests on one training subject, or on one third of the training run, per seed. */
function holdOutValidationClips(clips: Clip[], seed: number): Clip[] {
  const training = clips.filter(({ split }) => split === 'train');
  const subjects = [...Map.groupBy(training, ({ file }) => file).values()];
  const third = training.filter((_, index) => Math.floor((3 * index) / training.length) === seed - 1);
  const heldOut = new Set(subjects.length > 1 ? subjects.at(-seed) : third);
  // Other clips of the same classes replace the held-out ones in the small set, which keeps its size.
  const candidates = new Random(seed).toShuffled(training.filter((clip) => !heldOut.has(clip)));
  for (const clip of heldOut) {
    clip.split = 'test';
    if (clip.in_small_set !== '1') continue;
    const replacement = candidates.find((other) => other.label === clip.label && other.in_small_set !== '1');
    if (replacement) replacement.in_small_set = '1';
  }
  return training;
}

/** Writes a manifest whose teacher reads every column of each video's table. */
async function writeManifest(
  { path, concatenated }: (typeof DATA_SETS)[number],
  labelSet: string,
  seed: number,
  manifestPath: string,
) {
  const directory = resolve(process.env.MI_DATA ?? '', path);
  const table = await readTable(join(directory, 'clips.csv'));
  const rows = range(table.rowCount).map((row) =>
    Object.fromEntries(table.columns.map((name) => [name, table.cell(row, name)])),
  );
  const clips = (flags.validate ? holdOutValidationClips(rows, seed) : rows).flatMap(
    ({ file, start, duration, label, split, in_small_set }) => {
      const isLabeled = split === 'test' || labelSet === 'all' || in_small_set === '1';
      return isLabeled || labelSet === 'unlabeled'
        ? { file, start, duration, label: isLabeled ? label : '', split }
        : [];
    },
  );
  const signal = await Array.fromAsync(new Set(clips.map(({ file }) => file)), async (video) => {
    const file = video.replace('.mp4', '.csv');
    const [time, ...columns] = (await readTable(join(directory, file))).columns;
    return { video, file, time, columns };
  });
  writeFileSync(manifestPath, JSON.stringify({ folder: directory, concatenated, clips, signal }));
}

const getResultPath = (jobName: string) => join(flags.out, jobName, 'results.json');

async function runJob({ name, dataSet, labelSet, seed, variant }: Job): Promise<void> {
  const manifestPath = join(flags.out, `${name}.json`);
  await writeManifest(dataSet, labelSet.name, seed, manifestPath);
  await promisify(execFile)(process.execPath, [
    ...[miPath, 'distill', 'train', manifestPath, '--seed', `${seed}`, ...COMMON_FLAGS, ...variant.args],
    ...['--store', join(flags.out, 'store'), '--out', join(flags.out, name), '--force', ...extraFlags],
  ]);
  console.error(`Finished ${name}`);
}

/** Formats the mean over seeds. Its 95% interval adds the seeds' standard error to the test clips' in quadrature. */
function formatMean(scores: (Score | undefined)[]): string {
  const definedScores = scores.filter((score) => score !== undefined);
  if (definedScores.length === 0) return '';
  const estimates = definedScores.map(({ estimate }) => estimate);
  const clipMargin = mean(definedScores.map(({ low, high }) => (high - low) / 2));
  const seedMargin =
    estimates.length > 1 ? (1.96 * standardDeviation(estimates)) / Math.sqrt(estimates.length) : 0;
  return `${mean(estimates).toFixed(3)} ± ${Math.hypot(clipMargin, seedMargin).toFixed(3)}`;
}

mkdirSync(flags.out, { recursive: true });
const miPath = flags.mi ?? (await (await import('../../scripts/bundle-cli')).bundleCli());
const rows = LABEL_SETS.flatMap((labelSet) => DATA_SETS.map((dataSet) => ({ dataSet, labelSet })));
const jobs = VARIANTS.flatMap((variant) =>
  rows
    .filter(({ labelSet }) => variant.name === 'default' || (labelSet.name === 'small' && !flags.validate))
    .flatMap(({ dataSet, labelSet }) =>
      labelSet.seeds.map((seed) => {
        const name = `${dataSet.name}-${labelSet.name}-${seed}-${variant.name}`;
        return { name, dataSet, labelSet, seed, variant };
      }),
    ),
);
type Job = (typeof jobs)[number];

// The loops share one iterator, so each job is taken once.
const pendingJobs = jobs
  .filter(({ name }) => new RegExp(flags.only).test(name) && !existsSync(getResultPath(name)))
  .values();
await Promise.all(
  range(Number(flags.jobs)).map(async () => {
    for (const job of pendingJobs) await runJob(job);
  }),
);

const COLUMNS: [title: string, variant: string, getScore: (report: StudyReport) => Score | undefined][] = [
  ['Baseline', 'default', ({ baseline }) => baseline.test.balancedAccuracy],
  ['Distilled', 'default', ({ distilled }) => distilled.test.balancedAccuracy],
  ['Gain', 'default', ({ comparison }) => comparison.gain],
  ['Equation 11', 'paper', ({ distilled }) => distilled.test.balancedAccuracy],
  ['Label smoothing', 'controls', ({ controls }) => controls?.smoothed.test.balancedAccuracy],
  ['Shuffled teacher', 'controls', ({ controls }) => controls?.shuffled.test.balancedAccuracy],
  ['Teacher', 'default', ({ teacher }) => teacher.test?.balancedAccuracy],
];
const header = ['Data', 'Training clips', ...COLUMNS.map(([title]) => title)];
const tableRows = rows.map(({ dataSet, labelSet }) => [
  dataSet.name,
  labelSet.title,
  ...COLUMNS.map(([, variantName, getScore]) => {
    const scores = jobs
      .filter(
        (job) => job.dataSet === dataSet && job.labelSet === labelSet && job.variant.name === variantName,
      )
      .map(({ name }) => getResultPath(name))
      .filter(existsSync)
      .map((path) => getScore(JSON.parse(readFileSync(path, 'utf8'))));
    const isPartial = scores.length > 0 && scores.length < labelSet.seeds.length;
    return formatMean(scores) + (isPartial ? ` (${scores.length} of ${labelSet.seeds.length} seeds)` : '');
  }),
]);
for (const cells of [header, header.map(() => '---'), ...tableRows]) console.log(`| ${cells.join(' | ')} |`);
