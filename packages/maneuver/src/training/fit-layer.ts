import { childSeed, range } from '@mi/core';
import { DecisionLayer } from '../decision/decision-layer';
import { Forest } from '../decision/forest';
import type { DecisionLayout } from '../decision/input-standardizer';
import { LIKELIHOOD_FEATURE_COUNT } from '../features/class-hmms';
import { countSignalFeatures, type WindowLayout } from '../features/window-statistics';
import type { SampledRow } from './rows';

/** The sizes that determine the feature columns of a model. */
export interface FeatureLayout {
  signalCount: number;
  classCount: number;
  windows: WindowLayout;
}

/** The window statistics that the RBF network and the regression read, in addition to the likelihoods. */
export interface SelectedColumns {
  network: number[];
  regression: number[];
}

const NETWORK_STATISTIC_COUNT = 6;
const REGRESSION_STATISTIC_COUNT = 64;
const MAX_NEURONS = 16;
const MAX_NETWORK_ROWS = 1000;
const MAX_REGRESSION_ROWS = 2500;
/** The mean total weight of the rows of one maneuver, or of one interval between maneuvers. */
const WEIGHT_PER_EVENT = 2;
const STATISTIC_PRECISION = 12;
const LIKELIHOOD_PRECISION = 12;

const countStatistics = ({ signalCount, windows }: FeatureLayout) =>
  signalCount * countSignalFeatures(windows) + 1;

/** Creates the decision layer's layout from the selected statistics. */
export function createDecisionLayout(features: FeatureLayout, selected: SelectedColumns): DecisionLayout {
  const statisticCount = countStatistics(features);
  const likelihoodColumns = range(LIKELIHOOD_FEATURE_COUNT * features.classCount).map(
    (index) => statisticCount + index,
  );
  return {
    inputCount: statisticCount + likelihoodColumns.length,
    networkColumns: [...selected.network, ...likelihoodColumns.slice(-features.classCount)],
    regression: {
      columns: [...selected.regression, ...likelihoodColumns],
      precisions: [
        ...selected.regression.map(() => STATISTIC_PRECISION),
        ...likelihoodColumns.map(() => LIKELIHOOD_PRECISION),
      ],
    },
  };
}

/** Recovers the argument of {@link createDecisionLayout}. */
export function getSelectedColumns(
  features: FeatureLayout,
  { networkColumns, regression }: DecisionLayout,
): SelectedColumns {
  const isStatistic = (column: number) => column < countStatistics(features);
  return {
    network: networkColumns.filter(isStatistic),
    regression: regression?.columns.filter(isStatistic) ?? [],
  };
}

/** Fits the forest, and then the RBF network and the regression on the statistics that the forest found most useful. */
export function fitDecisionLayer(
  shuffledRows: readonly SampledRow[],
  classes: readonly string[],
  features: FeatureLayout,
  { treeCount, seed }: { treeCount: number; seed: number },
): DecisionLayer {
  const eventCount = new Set(shuffledRows.map(({ group }) => group)).size;
  const statisticCount = countStatistics(features);
  const featuresPerSignal = countSignalFeatures(features.windows);
  const { forest, importances } = Forest.fit(shuffledRows, {
    classCount: classes.length,
    treeCount,
    signalIndices: [...range(statisticCount - 1).map((column) => Math.floor(column / featuresPerSignal)), -1],
    seed: childSeed(seed, 'forest'),
  });
  const ranking = range(statisticCount).sort((a, b) => importances[b] - importances[a]);
  const layout = createDecisionLayout(features, {
    network: ranking.slice(0, NETWORK_STATISTIC_COUNT),
    regression: ranking.slice(0, REGRESSION_STATISTIC_COUNT),
  });
  const rows = shuffledRows
    .slice(0, MAX_REGRESSION_ROWS)
    .map((row, _, { length }) => ({ ...row, weight: (WEIGHT_PER_EVENT * eventCount) / length }));
  return DecisionLayer.fromRows(rows, {
    classes,
    layout,
    eventCount,
    forest,
    maxNetworkRows: MAX_NETWORK_ROWS,
    // The pooling is calibrated on held-out drives, so the network needs no validation of its own.
    network: { maxNeurons: MAX_NEURONS, validationFolds: 0, seed: childSeed(seed, 'network') },
  });
}
