// The turning paper's tables, from simulated drives.
import { argMax, type LabeledDrive, mean } from '@mi/core';
import {
  deriveFeatures,
  extractTurns,
  FRAME_COLUMNS,
  PAPER_CANDIDATES,
  selectSignals,
  type TurnExample,
  type TurnRecognizer,
} from '@mi/turning';
import { formatDecimal, formatPercent, type Table } from '../../../shell/text';
import { classifyBySvm, summarizeWindow } from '../svm';

/** One turn's initial stage, with both methods' predictions after each frame. */
export interface Trial {
  turn: TurnExample;
  /** The duration of the whole turn, including the later stages. */
  durationSeconds: number;
  /** [frameCount][classCount], in the order of `CLASSES`. */
  logLikelihoods: Float64Array[];
  ghmm: string[];
  hybrid: string[];
}

export const CLASSES = ['normal', 'sharp'];

const getLast = <Item>(items: Item[]) => items[items.length - 1];

/** Runs each layer of the recognizer on the test turns, for the paper's tables. */
export function createTrials(
  { gate, stages, lower, upper }: TurnRecognizer,
  drives: LabeledDrive[],
): Trial[] {
  return extractTurns(drives, { gate }).map((example) => {
    const turn = stages.trim(example, { preset: 'paper' });
    const logLikelihoods = lower.trace(turn);
    const getBestLabel = (scores: Float64Array) => CLASSES[argMax(scores)];
    const hybrid = upper.probabilities(turn, logLikelihoods).map(getBestLabel);
    return {
      turn,
      durationSeconds: example.frames.length / example.frameRate,
      logLikelihoods,
      ghmm: logLikelihoods.map(getBestLabel),
      hybrid,
    };
  });
}

/** Returns the first `count` sharp turns, then as many normal ones. */
function takeFirstPerClass(trials: Trial[], count: number): Trial[] {
  return ['sharp', 'normal'].flatMap((label) =>
    trials.filter(({ turn }) => turn.label === label).slice(0, count),
  );
}

/** Creates Table 1: the principal components of the candidate signals. */
export function createPcaTable(drives: LabeledDrive[]): Table {
  const features = drives.map(({ log }) => deriveFeatures(log));
  const candidates = PAPER_CANDIDATES.map((name) => [
    name,
    features.flatMap((driveFeatures) => [...(driveFeatures[name] ?? [])]),
  ]);
  const { components, selected } = selectSignals<string>(Object.fromEntries(candidates));
  return {
    header: ['Component', 'Variance', 'Contribution', 'Cumulative', 'Signal that loads most', 'Selected'],
    rows: components.map(({ variance, varianceFraction, cumulativeVarianceFraction, signal }, index) => [
      index + 1,
      formatDecimal(variance, 3),
      formatPercent(varianceFraction),
      formatPercent(cumulativeVarianceFraction),
      signal,
      selected.includes(signal) ? 'yes' : 'no',
    ]),
  };
}

/** Creates Table 4: the log-likelihoods at the end of the initial stage. */
export function createLikelihoodTable(trials: Trial[]): Table {
  return {
    header: ['Test', 'Label', 'Sharp model', 'Normal model', 'GHMM alone', 'Hybrid'],
    rows: takeFirstPerClass(trials, 7).map(({ turn, logLikelihoods, ghmm, hybrid }, index) => {
      const [normal, sharp] = getLast(logLikelihoods);
      return [
        index + 1,
        turn.label,
        formatDecimal(sharp),
        formatDecimal(normal),
        getLast(ghmm),
        getLast(hybrid),
      ];
    }),
  };
}

function predictBySvm(training: Trial[], test: Trial[]): string[] {
  const columns = (['steeringAngle', 'steeringRate', 'steeringTorque'] as const).map((name) =>
    FRAME_COLUMNS.indexOf(name),
  );
  const toRow = ({ turn }: Trial) =>
    summarizeWindow(columns.map((column) => turn.frames.map((frame) => frame[column])));
  return classifyBySvm(
    training.map(toRow),
    training.map(({ turn }) => turn.label),
    test.map(toRow),
  );
}

/** Creates Table 5: the accuracy at the end of the initial stage. */
export function createAccuracyTable(
  training: Trial[],
  test: Record<'paper' | 'unpruned' | 'default', Trial[]>,
): Table {
  const createRow = (
    name: string,
    trials: Trial[],
    predictions = trials.map(({ hybrid }) => getLast(hybrid)),
  ) => {
    const computeRecall = (label: string) =>
      mean(
        trials.flatMap(({ turn }, index) =>
          turn.label === label ? [Number(predictions[index] === label)] : [],
        ),
      );
    return [name, formatPercent(computeRecall('sharp')), formatPercent(computeRecall('normal'))];
  };
  return {
    header: ['Model', 'Sharp turning', 'Normal turning'],
    rows: [
      createRow(
        'GHMM',
        test.paper,
        test.paper.map(({ ghmm }) => getLast(ghmm)),
      ),
      createRow('SVM', test.paper, predictBySvm(training, test.paper)),
      createRow('GHMM/RBF without pruning', test.unpruned),
      createRow('GHMM/GGAP-RBF', test.paper),
      createRow('GHMM/GGAP-RBF, default preset', test.default),
    ],
  };
}

/** Returns the normal turn whose two likelihoods stay closest, which is the kind of case that the paper shows. */
export function findClosestTrial(trials: Trial[]): Trial {
  const normal = trials.filter(({ turn }) => turn.label === 'normal');
  return normal[
    argMax(
      normal.map(
        ({ logLikelihoods }) => -mean(logLikelihoods.map(([first, second]) => Math.abs(first - second))),
      ),
    )
  ];
}

/** Creates Table 6: the log-likelihoods of one turn over time. */
export function createLikelihoodHistoryTable({ turn, logLikelihoods, ghmm, hybrid }: Trial): Table {
  const rows = logLikelihoods.map(([normal, sharp], frame) => [
    formatDecimal((frame + 1) / turn.frameRate, 1),
    formatDecimal(sharp),
    formatDecimal(normal),
    ghmm[frame],
    hybrid[frame],
  ]);
  return {
    header: ['Time (s)', 'Sharp model', 'Normal model', 'GHMM alone', 'Hybrid'],
    rows: rows.filter((_, frame) => frame % 2 === 1),
  };
}

/** Creates Table 7: the time from which each prediction stays correct. */
export function createDecisionTimeTable(trials: Trial[]): Table {
  return {
    header: [
      'Test',
      'Label',
      'Hybrid (s)',
      'GHMM (s)',
      'Difference (s)',
      'Initial stage (s)',
      'Turning process (s)',
    ],
    rows: takeFirstPerClass(trials, 4).map(({ turn, durationSeconds, ghmm, hybrid }, index) => {
      const [hybridTime, ghmmTime] = [hybrid, ghmm].map((predictions) =>
        getLast(predictions) === turn.label
          ? (predictions.findLastIndex((prediction) => prediction !== turn.label) + 2) / turn.frameRate
          : Number.NaN,
      );
      return [
        index + 1,
        turn.label,
        ...[
          hybridTime,
          ghmmTime,
          hybridTime - ghmmTime,
          turn.frames.length / turn.frameRate,
          durationSeconds,
        ].map((value) => formatDecimal(value, 1)),
      ];
    }),
  };
}
