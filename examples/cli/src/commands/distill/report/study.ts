import { mean } from '@mi/core';
import type { EpochReport } from '@mi/models';
import type { StudyReport } from '@mi/study';
import {
  HALF_WIDTH,
  type Html,
  Plot,
  renderChart,
  renderConfusionChart,
  renderGallery,
  renderHeadlines,
  renderLineChart,
  renderParagraph,
  renderTable,
  type Section,
} from '../../../report';
import { formatDecimal, formatPercent } from '../../../shell/text';
import { createClassTable, createIntervalChart } from './scores';
import { createSelectionSection } from './selection';
import {
  createResultsTable,
  describeSavedStudent,
  describeSetup,
  describeTeacher,
  describeVerdict,
  listStudents,
} from './text';

const MAX_LISTED_CLIP_COUNT = 50;

const listTestScores = (report: StudyReport) =>
  listStudents(report).map(({ name, result }) => ({ name, test: result.test }));

function createVerdictSection(report: StudyReport): Section {
  const { baseline, distilled, data, controls } = report;
  const headlines = {
    'Baseline, balanced accuracy': formatPercent(baseline.test.balancedAccuracy.estimate),
    'Distilled, balanced accuracy': formatPercent(distilled.test.balancedAccuracy.estimate),
    Chance: formatPercent(1 / data.classes.length),
    'Test clips': data.split.test.length,
  };
  const controlsNote = controls
    ? ' Label smoothing is as confident as the teacher but knows only the label; the shuffled teacher gives each clip the targets of another clip of its class.'
    : '';
  return {
    title: 'Baseline and distilled student',
    blocks: [
      renderHeadlines(headlines),
      renderParagraph(describeVerdict(report).join(' ')),
      renderTable(
        createResultsTable(report),
        `On the test clips, with 95% bootstrap intervals. The baseline learns from the labels only.${controlsNote}`,
      ),
      createIntervalChart(listTestScores(report), data.classes.length),
      renderParagraph(describeSavedStudent(report)),
      renderParagraph(describeSetup(report).join(' ')),
    ],
  };
}

function createClassSection(report: StudyReport): Section {
  const models = listTestScores(report);
  const confusionCharts = models
    .slice(0, 2)
    .map(({ name, test }) =>
      renderConfusionChart(
        report.data.classes,
        test.confusion,
        `Figure 12: ${name.toLowerCase()}, summed over folds and shaded by row.`,
      ),
    );
  const calibrationRows = listStudents(report).map(({ name, result: { test, validation } }) => [
    name,
    formatDecimal(test.calibrationError.raw, 3),
    validation.length > 0 ? formatDecimal(test.calibrationError.calibrated, 3) : 'not validated',
  ]);
  return {
    title: 'Classes and calibration',
    blocks: [
      renderGallery(confusionCharts),
      renderTable(createClassTable(models), 'Table 6: means over folds on the test clips.'),
      renderTable(
        { header: ['Student', 'Raw', 'Calibrated'], rows: calibrationRows },
        'The expected calibration error on the test clips, before and after temperature scaling and prior correction. With few clips it is biased upward.',
      ),
    ],
  };
}

function createAgreementBlocks({ teacher: { agreement, subjects }, data }: StudyReport): Html[] {
  if (subjects < 2) return [];
  const categories = ['Majority for the label', 'Majority for another class'];
  const clips = agreement.map((clip) => ({
    percentage: 5 * Math.round(20 * clip.agreement),
    category: categories[clip.majority === clip.label ? 0 : 1],
  }));
  const histogram = renderChart(
    {
      width: HALF_WIDTH,
      height: 220,
      x: { type: 'band', label: 'Subjects in the majority (%)' },
      y: { label: 'Clips', grid: true },
      color: { domain: categories, legend: true },
      marks: [Plot.barY(clips, Plot.groupX({ y: 'count' }, { x: 'percentage', fill: 'category' }))],
    },
    'Agreement between subjects on each clip, from teachers that were not trained on it.',
  );
  const disputed = agreement.filter((clip) => clip.disputed).sort((a, b) => b.agreement - a.agreement);
  const rows = disputed
    .slice(0, MAX_LISTED_CLIP_COUNT)
    .map(({ id, label, majority, votes }) => [id, label, majority, ...votes]);
  const header = ['Clip', 'Label', 'Majority', ...data.classes.map((name) => `Votes: ${name}`)];
  return [
    histogram,
    ...(rows.length > 0
      ? [renderTable({ header, rows }, 'The most disputed clips. Their labels may be wrong.')]
      : []),
  ];
}

function createTeacherSection(report: StudyReport): Section {
  const { teacher, settings } = report;
  const softLabelOrigin = settings.teacher.crossFit
    ? 'Soft labels come from teachers that were not trained on those clips.'
    : "Soft labels come from the teacher's own training clips, as in the paper.";
  const hasTrainedSoftLabels = report.selected.temperature !== undefined && teacher.kind !== 'precomputed';
  const blocks = [
    renderParagraph([...describeTeacher(report), hasTrainedSoftLabels ? softLabelOrigin : ''].join(' ')),
  ];
  if (teacher.untaught.length > 0) {
    blocks.push(
      renderParagraph(
        `Without teacher data: ${teacher.untaught.slice(0, MAX_LISTED_CLIP_COUNT).join(', ')}${teacher.untaught.length > MAX_LISTED_CLIP_COUNT ? ', ...' : ''}`,
      ),
    );
  }
  if (teacher.test)
    blocks.push(
      renderTable(
        createClassTable([
          {
            name: teacher.kind === 'precomputed' ? 'Precomputed' : settings.teacher.model,
            test: teacher.test,
          },
        ]),
        'Table 4: single trials of the test clips.',
      ),
    );
  return { title: 'The teacher', blocks: [...blocks, ...createAgreementBlocks(report)] };
}

function createTrainingSection(report: StudyReport): Section {
  const createCurveChart = (getValue: (epoch: EpochReport) => number, label: string, caption: string) => {
    const points = listStudents(report).flatMap(({ name, result: { histories } }) =>
      histories[0].map(({ epoch }, index, { length }) => ({
        x: (100 * epoch) / length,
        y: mean(histories.map((history) => getValue(history[index]))),
        series: name,
      })),
    );
    return renderLineChart(
      points.filter(({ y }) => Number.isFinite(y)),
      { width: HALF_WIDTH, x: { label: 'Training progress (%)' }, y: { label, zero: true } },
      caption,
    );
  };
  const charts = [
    createCurveChart(
      ({ loss }) => loss,
      'Loss',
      "The training loss, as the mean over folds. Students' losses have different terms.",
    ),
    createCurveChart(
      ({ validation }) => 100 * (validation?.balancedAccuracy ?? Number.NaN),
      'Balanced accuracy (%)',
      'On validation clips, as the mean over folds.',
    ),
  ];
  const hasValidation = report.distilled.validation.length > 0;
  return { title: 'Training', blocks: [renderGallery(hasValidation ? charts : charts.slice(0, 1))] };
}

/** Creates the sections of a study's report. */
export function createStudySections(report: StudyReport): Section[] {
  const selection = report.grid.length > 1 ? [createSelectionSection(report)] : [];
  return [
    createVerdictSection(report),
    ...selection,
    createClassSection(report),
    createTeacherSection(report),
    createTrainingSection(report),
  ];
}
