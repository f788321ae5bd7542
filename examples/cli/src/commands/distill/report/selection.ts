// The counterparts of the paper's Table 5 and Figures 10, 11 and 13, on validation clips.
import { mean } from '@mi/core';
import type { GridCell, StudyReport } from '@mi/study';
import {
  HALF_WIDTH,
  type Html,
  Plot,
  renderChart,
  renderGallery,
  renderLineChart,
  renderParagraph,
  renderTable,
  type Section,
} from '../../../report';
import { formatPercent } from '../../../shell/text';
import { formatFoldScores, formatSetting } from './text';

type SoftLabelCell = Required<GridCell>;
type Hyperparameter = 'temperature' | 'imitation';

function getDistinctValues(cells: SoftLabelCell[], key: Hyperparameter): number[] {
  return [...new Set(cells.map((cell) => cell[key]))].sort((a, b) => a - b);
}

function formatCell({ selected, baseline }: StudyReport, cell: GridCell): string {
  const { validation } = cell;
  const elimination =
    validation.length < baseline.validation.length ? `, dropped after fold ${validation.length}` : '';
  const marker = formatSetting(cell) === formatSetting(selected) ? ' ★' : '';
  return `${formatFoldScores(validation)} (${formatPercent(Math.max(...validation))})${elimination}${marker}`;
}

function createGridTable(report: StudyReport, cells: SoftLabelCell[]): Html {
  const imitations = getDistinctValues(cells, 'imitation');
  const rows = getDistinctValues(cells, 'temperature').map((temperature) => [
    temperature,
    ...imitations.map((imitation) =>
      formatCell(
        report,
        cells.find((cell) => cell.temperature === temperature && cell.imitation === imitation) as GridCell,
      ),
    ),
  ]);
  const header = ['T', ...imitations.map((imitation) => `λ = ${imitation}`)];
  return renderTable({ header, rows }, `Table 5: T and λ for the loss ${cells[0].loss}.`);
}

function createSensitivityCharts({ baseline }: StudyReport, cells: SoftLabelCell[]): Html {
  const baselineRule = Plot.ruleY([100 * mean(baseline.validation)], {
    strokeDasharray: '4 3',
    stroke: '#556070',
  });
  const createChart = (
    xKey: Hyperparameter,
    getSeries: (cell: SoftLabelCell) => string,
    label: string,
    caption: string,
  ) => {
    const points = cells
      .map((cell) => ({ x: cell[xKey], y: 100 * mean(cell.validation), series: getSeries(cell) }))
      .sort((a, b) => a.x - b.x);
    const x = { type: 'point', domain: getDistinctValues(cells, xKey), tickFormat: String, label } as const;
    const marks = [baselineRule, Plot.dot(points, { x: 'x', y: 'y', fill: 'series' })];
    return renderLineChart(
      points,
      { width: HALF_WIDTH, x, y: { label: 'Balanced accuracy (%)', nice: true, tickFormat: '.1~f' }, marks },
      `${caption} The dashed line is the baseline.`,
    );
  };
  return renderGallery([
    createChart('temperature', ({ imitation }) => `λ = ${imitation}`, 'T', 'Figure 10: one line per λ.'),
    createChart('imitation', ({ temperature }) => `T = ${temperature}`, 'λ', 'Figure 11: one line per T.'),
  ]);
}

function createBarChart({ grid, baseline }: StudyReport): Html {
  const entries = [
    { name: 'Baseline', ...baseline },
    ...grid.map((cell) => ({ name: formatSetting(cell), ...cell })),
  ];
  const createBars = (kind: string, summarize: (scores: number[]) => number) =>
    Plot.barX(
      entries.map(({ name, validation }) => ({ name, kind, value: summarize(validation) })),
      { x: 'value', y: 'name', fill: 'kind' },
    );
  return renderChart(
    {
      height: 56 + 24 * entries.length,
      marginLeft: 20 + 7 * Math.max(...entries.map(({ name }) => name.length)),
      marginTop: 8,
      x: { domain: [0, 100], percent: true, grid: true, label: 'Balanced accuracy (%)' },
      y: { domain: entries.map(({ name }) => name), label: null, tickSize: 0 },
      color: { domain: ['Mean', 'Best fold'], range: ['#2455c3', '#c3d3f3'], legend: true },
      marks: [createBars('Best fold', (scores) => Math.max(...scores)), createBars('Mean', mean)],
    },
    'Figure 13: the mean and the best fold of every setting.',
  );
}

/** Creates the section on the selection of the distillation method. */
export function createSelectionSection(report: StudyReport): Section {
  const { grid, selected, baseline } = report;
  const { softLabel = [], other = [] } = Object.groupBy(grid, ({ temperature }) =>
    temperature === undefined ? 'other' : 'softLabel',
  );
  const text = `The loss ${formatSetting(selected)} (★) was selected by balanced accuracy on validation clips, so its score here is optimistic. Tables show the mean ± standard deviation over folds, and the best fold. The baseline has ${formatFoldScores(baseline.validation)}.`;
  const otherTable = {
    header: ['Loss', 'Balanced accuracy'],
    rows: other.map((cell) => [cell.loss, formatCell(report, cell)]),
  };
  const gridBlocks = Array.from(
    Map.groupBy(softLabel as SoftLabelCell[], ({ loss }) => loss).values(),
    (cells) => [
      createGridTable(report, cells),
      ...(cells.length > 1 ? [createSensitivityCharts(report, cells)] : []),
    ],
  );
  return {
    title: 'Selecting the method',
    blocks: [
      renderParagraph(text),
      ...(other.length > 0 ? [renderTable(otherTable)] : []),
      ...gridBlocks.flat(),
      createBarChart(report),
    ],
  };
}
