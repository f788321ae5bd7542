import type { Score, TestScores } from '@mi/study';
import { type Html, Plot, renderChart } from '../../../report';
import { formatPercent, type Table } from '../../../shell/text';
import { formatFoldScores } from './text';

/** Creates a table of precision, recall and F1 per class, like the paper's Tables 2 to 4 and 6. */
export function createClassTable(models: { name: string; test: TestScores }[]): Table {
  return {
    header: ['Model', 'Class', 'Precision', 'Recall', 'F1', 'Accuracy'],
    rows: models.flatMap(({ name, test }) =>
      test.perClass.map(({ label, precision, recall, f1 }, index) => [
        index === 0 ? name : '',
        label,
        ...[precision, recall, f1].map(formatPercent),
        index === 0 ? formatFoldScores(test.accuracy.folds) : '',
      ]),
    ),
  };
}

/** Plots each model's balanced accuracy with its interval and the scores of its folds. */
export function createIntervalChart(models: { name: string; test: TestScores }[], classCount: number): Html {
  const scores = models.map(({ name, test }): Score & { name: string } => ({
    name,
    ...test.balancedAccuracy,
  }));
  const foldScores = scores.flatMap(({ name, folds }) => folds.map((value) => ({ name, value })));
  return renderChart(
    {
      height: 60 + 34 * scores.length,
      marginLeft: 130,
      marginTop: 8,
      x: { domain: [0, 100], percent: true, grid: true, label: 'Balanced accuracy on the test set (%)' },
      y: { domain: scores.map(({ name }) => name), label: null, tickSize: 0 },
      marks: [
        Plot.ruleX([1 / classCount], { strokeDasharray: '4 3', stroke: '#556070' }),
        Plot.ruleY(scores, { y: 'name', x1: 'low', x2: 'high', stroke: '#9db7ea', strokeWidth: 8 }),
        Plot.dot(foldScores, { y: 'name', x: 'value', r: 2.5, fill: '#556070', dy: 9 }),
        Plot.dot(scores, { y: 'name', x: 'estimate', r: 5.5, fill: '#2455c3' }),
      ],
    },
    'The mean over folds with its 95% interval. Small dots are single folds, and the dashed line is chance.',
  );
}
