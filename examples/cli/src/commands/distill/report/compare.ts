import type { CompareReport, ModelResult } from '@mi/study';
import { renderParagraph, renderTable, type Section } from '../../../report';
import { formatDecimal, formatTable, type Table } from '../../../shell/text';
import { createClassTable, createIntervalChart } from './scores';
import { describeMirroring, describeStudentSize, formatBudget, formatFoldScores, formatScore } from './text';

function listTables({ video, teacher, teacherByTrial, settings, mirroring }: CompareReport) {
  const teacherSetup = `${settings.teacher.model} has width ${settings.teacher.width} and trains for ${formatBudget(settings.teacher)}.`;
  return [
    {
      title: 'Video networks (Table 2)',
      models: video,
      text: `Each has ${describeStudentSize(settings.student)}. ${describeMirroring(mirroring)}`,
    },
    {
      title: 'Teachers, split by trial (Table 3)',
      models: teacherByTrial,
      text: `${teacherSetup} Each clip has trials on both sides, so these scores are optimistic.`,
    },
    { title: 'Teachers, split by clip (Table 4)', models: teacher, text: teacherSetup },
  ].filter(({ models }) => models.length > 0);
}

function createOverviewTable(models: ModelResult[]): Table {
  return {
    header: ['Network', 'Validation', 'Test', 'Parameters', 'File (MB)'],
    rows: models.map(({ model, validation, test, parameters, bytes }) => [
      model,
      formatFoldScores(validation),
      formatScore(test.balancedAccuracy),
      parameters.toLocaleString('en'),
      formatDecimal(bytes / 1e6, 1),
    ]),
  };
}

const OVERVIEW_CAPTION =
  'Balanced accuracy: the mean ± standard deviation over folds, and on the test set with its 95% interval. Select a network by validation.';

/** Formats a comparison for the terminal. */
export function formatComparison(report: CompareReport): string[] {
  return [
    OVERVIEW_CAPTION,
    ...listTables(report).flatMap(({ title, text, models }) => [
      '',
      `${title}. ${text}`,
      ...formatTable(createOverviewTable(models)),
    ]),
  ];
}

/** Creates one report section per table. */
export function createComparisonSections(report: CompareReport): Section[] {
  return listTables(report).map(({ title, text, models }) => {
    const namedScores = models.map(({ model, test }) => ({ name: model, test }));
    return {
      title,
      blocks: [
        renderParagraph(text),
        renderTable(createOverviewTable(models), OVERVIEW_CAPTION),
        createIntervalChart(namedScores, report.data.classes.length),
        renderTable(createClassTable(namedScores), 'Means over folds on the test set.'),
      ],
    };
  });
}
