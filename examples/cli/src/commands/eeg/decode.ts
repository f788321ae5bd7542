import { basename } from 'node:path';
import { childSeed, rowsOf } from '@mi/core';
import {
  type DecoderFit,
  type DecoderFold,
  type DecoderOptions,
  EegDecoder,
  type FeatureKind,
  mutualInformation,
} from '@mi/eeg-dsp';
import type { CommandResult, OutputOptions } from '../../shell/command';
import type { DeviceFlags } from '../../shell/compute-options';
import { openOutput } from '../../shell/output';
import { type ProgressCallback, withProgress } from '../../shell/progress';
import { formatPercent, formatSimulatedNote, formatTable } from '../../shell/text';
import { MODEL_FILE, NETWORK_FILE, selectNetworkInput, serializeModel } from './model';
import { fitNetworkCalibration } from './network-calibration';
import { formatLabelCounts } from './recordings';
import { renderDecodingReport } from './report/decoding';
import { type FileRun, openRuns, type RunOptions } from './runs';
import { createFoldTable, createSummaryTable, type HeldOutTrials, scoreModel } from './scores';

interface DecodeOptions
  extends RunOptions,
    OutputOptions,
    DeviceFlags,
    Pick<DecoderOptions, 'start' | 'end' | 'reference' | 'artifacts'> {
  features?: FeatureKind[];
  low?: number;
  reject?: number;
  keepBadChannels?: boolean;
  folds?: number;
  preset?: 'default' | 'paper';
  epochs: number;
  network: boolean;
}

// The size of the paper's input. Larger sets of features are reduced to it by mutual information.
const MAX_NETWORK_FEATURE_COUNT = 288;
const REPORT_FILE = 'report.html';
const HELD_OUT_UNITS = { subjects: 'whole subjects', runs: 'whole runs', 'time blocks': 'time blocks' };
const AMPLITUDE_NOTE =
  'Amplitude features can read eye movements toward a cue. To use band power alone, add --features tangent-space,fbcsp.';

function toDecoderOptions({
  start,
  end,
  reference,
  artifacts,
  features,
  seed,
  ...flags
}: DecodeOptions): DecoderOptions {
  const preset = flags.preset === 'paper' ? 'paper' : undefined;
  return {
    start,
    end,
    reference,
    artifacts,
    features,
    seed,
    preset,
    lowHz: flags.low,
    maxPeakToPeak: flags.reject,
    badChannels: !flags.keepBadChannels,
  };
}

function formatFoldName({ heldOut, test }: DecoderFold, runs: FileRun[], { end }: DecodeOptions): string {
  // `--reject` may drop every held-out trial of a fold.
  if (test.length === 0) return 'no trials';
  const trials = test.map(({ trial }) => trial);
  if (heldOut === 'time blocks')
    return `${Math.round(trials[0].onset)} to ${Math.round(trials[trials.length - 1].onset + end)} s`;
  return [
    ...new Set(
      trials.map(({ run }) => (heldOut === 'subjects' ? runs[run].subject : basename(runs[run].name))),
    ),
  ].join(', ');
}

/** Returns the function that trains TCN_CNN on the paper's FBCSP features, or else on those with the most weight. */
async function createNetworkFitter(decoder: EegDecoder, options: DecodeOptions) {
  const { fitNetwork, startDevice } = await import('./network');
  await startDevice(options);
  const kind = decoder.fbcsp
    ? 'fbcsp'
    : decoder.report.features.toSorted((a, b) => b.weight - a.weight)[0].kind;
  return async ({ features, trials }: DecoderFit, seed: number, onProgress: (fraction: number) => void) => {
    const rows = features[kind] ?? [];
    const labels = trials.map(({ label }) => label);
    const informationBits =
      kind !== 'fbcsp' && rows[0].length > MAX_NETWORK_FEATURE_COUNT
        ? mutualInformation(rows, labels)
        : undefined;
    const columns =
      informationBits &&
      [...informationBits.keys()]
        .sort((a, b) => informationBits[b] - informationBits[a])
        .slice(0, MAX_NETWORK_FEATURE_COUNT)
        .sort((a, b) => a - b);
    const input = { features: kind, columns };
    const inputs = rows.map((row) => selectNetworkInput({ [kind]: row }, input));
    return {
      input,
      classifier: await fitNetwork(inputs, labels, { epochs: options.epochs, seed }, onProgress),
    };
  };
}

async function fitAndCrossValidate(
  runs: FileRun[],
  options: DecodeOptions,
  reportProgress: ProgressCallback,
) {
  const decoderOptions = toDecoderOptions(options);
  const fit = EegDecoder.fitTransform(runs, {
    ...decoderOptions,
    onProgress: () => reportProgress(0, 'all trials'),
  });
  const { classes, report } = fit.decoder;
  const kinds = report.features.map(({ kind }) => kind);
  const fitNetwork = options.network ? await createNetworkFitter(fit.decoder, options) : undefined;
  const heldOut: HeldOutTrials = { classes, labels: [], runs: [], folds: [] };
  const scores = {
    combined: [] as number[][],
    network: [] as ArrayLike<number>[],
    byKind: kinds.map(() => [] as Float64Array[]),
  };
  let heldOutUnit = report.heldOut;
  for (const fold of EegDecoder.crossValidate(runs, {
    ...decoderOptions,
    features: kinds,
    folds: options.folds,
  })) {
    const foldIndex = heldOut.folds.length;
    const reportFoldProgress = (fraction: number) =>
      reportProgress(
        (foldIndex + fraction) / (fold.foldCount + 1),
        `fold ${foldIndex + 1} of ${fold.foldCount}`,
      );
    heldOutUnit = fold.heldOut;
    heldOut.folds.push({
      name: formatFoldName(fold, runs, options),
      trainCount: fold.trials.length,
      indices: fold.test.map((_, trialIndex) => heldOut.labels.length + trialIndex),
    });
    for (const { trial, result } of fold.test) {
      heldOut.labels.push(trial.label);
      heldOut.runs.push(trial.run);
      scores.combined.push(classes.map((label) => result.probabilities[label] ?? 0));
      for (const [column, kind] of kinds.entries())
        scores.byKind[column].push(result.scores[kind] as Float64Array);
    }
    if (fitNetwork && fold.test.length > 0) {
      const { classifier, input } = await fitNetwork(
        fold,
        childSeed(options.seed, 'fold', foldIndex),
        reportFoldProgress,
      );
      scores.network.push(
        ...rowsOf(
          await classifier.probabilities(
            fold.test.map(({ result }) => selectNetworkInput(result.features, input)),
          ),
        ),
      );
      classifier.dispose();
    }
    reportFoldProgress(1);
  }
  const foldCount = heldOut.folds.length;
  const finalNetwork = await fitNetwork?.(fit, options.seed, (fraction) =>
    reportProgress((foldCount + fraction) / (foldCount + 1), 'all trials'),
  );
  const network = finalNetwork && {
    classifier: finalNetwork.classifier,
    settings: {
      ...finalNetwork.input,
      ...fitNetworkCalibration(
        scores.network,
        heldOut.labels.map((label) => classes.indexOf(label)),
      ),
    },
  };
  const models = [
    scoreModel(heldOut, { name: 'LDA', scores: scores.combined }, options.seed),
    ...(network ? [scoreModel(heldOut, { name: 'TCN_CNN', scores: scores.network }, options.seed)] : []),
  ];
  const featureModels =
    kinds.length > 1
      ? kinds.map((kind, column) =>
          scoreModel(heldOut, { name: `LDA, ${kind} only`, scores: scores.byKind[column] }, options.seed),
        )
      : [];
  return { fit, network, heldOut, heldOutUnit, models, featureModels };
}

/** Runs `mi eeg decode`. */
export async function runCommand(paths: string[], options: DecodeOptions): Promise<CommandResult> {
  const output = openOutput(options, [MODEL_FILE, NETWORK_FILE, REPORT_FILE], paths);
  using resources = new DisposableStack();
  const runs = await withProgress('Reading', (reportProgress) =>
    openRuns(paths, options, resources, reportProgress),
  );
  const { fit, network, heldOut, heldOutUnit, models, featureModels } = await withProgress(
    'Fitting',
    (reportProgress) => fitAndCrossValidate(runs, options, reportProgress),
  );
  const { decoder } = fit;
  const { features, subjectCount, trialCount } = decoder.report;
  const dropped = decoder.report.dropped.map(({ run: index, ...trial }) => ({
    file: paths[index],
    ...trial,
  }));
  const simulated = runs.some(({ recording }) => recording.simulated);
  const summary = [
    `${trialCount} trials from ${options.start} to ${options.end} s${subjectCount > 1 ? `, of ${subjectCount} subjects` : ''}: ${formatLabelCounts(fit.trials.map(({ label }) => label))}. ${dropped.length} dropped.`,
    `Weights of the features: ${features.map(({ kind, weight }) => `${kind} ${formatPercent(weight)}`).join(', ')}.`,
    `Scores are on ${HELD_OUT_UNITS[heldOutUnit]} held out in ${heldOut.folds.length} folds${heldOutUnit === 'subjects' ? ', each aligned without labels' : ''}. Chance is ${formatPercent(1 / decoder.classes.length)}.`,
    ...(decoder.subject?.badChannels.length
      ? [`Bad channels: ${decoder.subject.badChannels.join(', ')}.`]
      : []),
    ...(features.some(({ kind, weight }) => kind === 'amplitude' && weight >= 0.25) ? [AMPLITUDE_NOTE] : []),
    ...(options.shuffle ? ['The labels were shuffled, so these scores show chance.'] : []),
  ];
  const files = {
    model: await output.write(
      MODEL_FILE,
      serializeModel({ decoder, network: network?.settings, isCalibrated: true, simulated }),
    ),
    network: network && (await output.write(NETWORK_FILE, await network.classifier.toBytes())),
    report: await output.write(
      REPORT_FILE,
      renderDecodingReport({ summary, simulated, runs, fit, heldOut, models, featureModels, dropped }),
    ),
  };
  const [modelScores, featureScores] = [models, featureModels].map((list) => list.map(({ model }) => model));
  return {
    json: {
      simulated,
      trials: trialCount,
      subjects: subjectCount,
      classes: decoder.classes,
      features: decoder.fbcsp?.featureCount ?? features[0].featureCount,
      featureWeights: Object.fromEntries(features.map(({ kind, weight }) => [kind, weight])),
      heldOut: HELD_OUT_UNITS[heldOutUnit],
      shuffled: options.shuffle === true,
      folds: heldOut.folds.map(({ name, trainCount, indices }) => ({
        heldOut: name,
        train: trainCount,
        test: indices.length,
      })),
      models: modelScores,
      featureModels: featureScores,
      dropped,
      files,
    },
    lines: [
      ...formatSimulatedNote(simulated),
      ...summary,
      '',
      ...formatTable(createFoldTable(heldOut, modelScores)),
      '',
      ...formatTable(createSummaryTable([...modelScores, ...featureScores])),
      '',
      `Wrote ${Object.values(files).filter(Boolean).join(', ')}`,
    ],
  };
}
