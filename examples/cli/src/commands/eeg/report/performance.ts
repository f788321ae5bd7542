// The held-out performance of the classifiers.
import { range } from '@mi/core';
import { reliabilityCurve, rocCurve } from '@mi/eval';
import {
  HALF_WIDTH,
  type Html,
  Plot,
  renderChart,
  renderConfusionChart,
  renderGallery,
  renderHeadlines,
  renderLineChart,
  renderTable,
  type Section,
} from '../../../report';
import { formatDecimal, formatPercent } from '../../../shell/text';
import { createFoldTable, createSummaryTable, type HeldOutTrials, type ScoredModel } from '../scores';

const UNIT_RANGE = [0, 1];
const createDiagonal = () =>
  Plot.line(
    [
      [0, 0],
      [1, 1],
    ],
    { stroke: '#9aa3b0', strokeDasharray: '4 4' },
  );

/** With two classes, draws a curve per model. With more, draws the first model's curve for each class against the rest. */
function renderRocChart({ classes, labels }: HeldOutTrials, models: ScoredModel[]): Html {
  const curves =
    classes.length === 2
      ? models.map(({ model, scores }) => ({ series: model.name, scores, column: 1 }))
      : range(classes.length).map((column) => ({
          series: classes[column],
          scores: models[0].scores,
          column,
        }));
  const points = curves.flatMap(({ series, scores, column }) =>
    rocCurve(
      labels.map((label) => Number(label === classes[column])),
      scores.map((row) => row[column]),
    ).map((point) => ({ x: point.falsePositiveRate, y: point.truePositiveRate, series })),
  );
  return renderLineChart(
    points,
    {
      width: HALF_WIDTH,
      x: { label: 'False positive rate', domain: UNIT_RANGE },
      y: { label: 'True positive rate', domain: UNIT_RANGE },
      marks: [createDiagonal()],
    },
    classes.length === 2
      ? `ROC curves, with ${classes[1]} as the positive class.`
      : `ROC curves of ${models[0].model.name}, each class against the rest.`,
  );
}

function renderPermutationChart({ model, nullAccuracies }: ScoredModel): Html {
  const counts = Array.from(
    Map.groupBy(nullAccuracies, (accuracy) => Math.round(100 * accuracy)),
    ([x, { length }]) => ({ x, y: length }),
  );
  return renderChart(
    {
      width: HALF_WIDTH,
      x: { label: 'Accuracy (%)', domain: [0, 100] },
      y: { label: 'Permutations' },
      marks: [
        Plot.ruleX(counts, { x: 'x', y: 'y', stroke: '#9aa3b0', strokeWidth: 3 }),
        Plot.ruleY([0]),
        Plot.ruleX([100 * model.accuracy], { stroke: '#c0392b', strokeWidth: 2 }),
      ],
    },
    `The accuracy of ${model.name} (red), and that of the same predictions under ${nullAccuracies.length} permutations of the labels within each run: p = ${formatDecimal(model.pValue, 3)}.`,
  );
}

function renderReliabilityChart({ classes, labels }: HeldOutTrials, { model, scores }: ScoredModel): Html {
  const bins = reliabilityCurve(labels, scores, { classes }).filter(({ count }) => count > 0);
  return renderChart(
    {
      width: HALF_WIDTH,
      grid: true,
      x: { label: 'Probability of the predicted class', domain: UNIT_RANGE },
      y: { label: 'Accuracy', domain: UNIT_RANGE },
      r: { range: [0, 10] },
      marks: [
        createDiagonal(),
        Plot.dot(bins, { x: 'confidence', y: 'accuracy', r: 'count', fill: '#4269d0' }),
      ],
    },
    `Calibration of ${model.name}. A dot's area is its number of trials.`,
  );
}

/** Renders accuracy, confusion matrices, ROC curves, the permutation test and calibration. */
export function renderPerformance(
  heldOut: HeldOutTrials,
  models: ScoredModel[],
  featureModels: ScoredModel[],
): Section[] {
  const [primary] = models;
  const scores = models.map(({ model }) => model);
  return [
    {
      title: 'Held-out accuracy',
      blocks: [
        renderHeadlines({
          ...Object.fromEntries(scores.map(({ name, accuracy }) => [name, formatPercent(accuracy)])),
          Chance: formatPercent(1 / heldOut.classes.length),
          'ROC AUC': formatDecimal(primary.model.rocAuc),
        }),
        renderTable(
          createSummaryTable([...scores, ...featureModels.map(({ model }) => model)]),
          'The interval resamples trials, so it excludes the variation between runs and subjects.',
        ),
        renderTable(
          createFoldTable(heldOut, scores),
          'Cleaning, features, classifiers and calibration are fitted anew in each fold.',
        ),
        renderGallery(
          scores.map(({ name, confusion }) =>
            renderConfusionChart(confusion.classes, confusion.counts, `Confusion matrix of ${name}.`),
          ),
        ),
      ],
    },
    {
      title: 'ROC and significance',
      blocks: [
        renderGallery([
          renderRocChart(heldOut, [...models, ...featureModels]),
          ...(primary.nullAccuracies.length > 0 ? [renderPermutationChart(primary)] : []),
          renderReliabilityChart(heldOut, primary),
        ]),
      ],
    },
  ];
}
