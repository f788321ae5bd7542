// How an evaluation is shown, in the terminal and in reports.
import type { TurnEvaluation, TurnScores } from '@mi/turning';
import {
  HALF_WIDTH,
  Plot,
  renderConfusionChart,
  renderGallery,
  renderHeadlines,
  renderLineChart,
  renderParagraph,
  renderTable,
  type Section,
} from '../../report';
import { formatDecimal, formatPercent, formatTable, type Table } from '../../shell/text';
import { createEventSections, formatSeconds } from '../drive/event-report';
import type { ColorScale } from '../drive/timeline';
import type { NamedDrive } from './labels';

const METHOD_NAMES: Record<string, string> = {
  hybrid: 'Hybrid',
  ghmm: 'GHMM alone',
  network: 'RBF network alone',
  regression: 'Logistic regression alone',
  unpruned: 'RBF without pruning',
  svm: 'SVM, onset given',
};
/** The times that are shown unless --times is given. */
const HEADLINE_TIMES: readonly number[] = [0.6, 2];

/** Methods are not classes, so they have colors of their own. */
const METHOD_COLORS = ['#1b2430', '#0e9aa7', '#a463f2', '#9c6b4e', '#ff8ab7', '#9498a0'];

type Scores = TurnScores & Partial<TurnEvaluation>;

/** Describes what was held out. */
function describeSplit({ heldOut, folds, turns }: Scores): string {
  const unitNames = { drives: 'whole drives', blocks: 'blocks of one drive' };
  return `${turns.length} turns${heldOut ? `, with ${unitNames[heldOut]} held out in ${folds} folds` : ''}`;
}

function createAccuracyTable({ times, accuracy }: Scores, shownTimes: readonly number[]): Table {
  return {
    header: ['Balanced accuracy (95% interval)', ...shownTimes.map((time) => `${time} s after onset`)],
    rows: Object.entries(accuracy).map(([method, curve]) => [
      METHOD_NAMES[method],
      ...shownTimes.map((time) => {
        const { estimate, low, high } = curve[times.indexOf(time)];
        return `${formatDecimal(estimate)} (${formatDecimal(low)} to ${formatDecimal(high)})`;
      }),
    ]),
  };
}

function formatHeadlines(scores: Scores): Record<string, string> {
  const { events, turns } = scores;
  return {
    'Turns committed to correctly': `${events.eventCount - events.missCount} of ${turns.length}`,
    'Balanced accuracy of commitments': formatPercent(scores.committedAccuracy),
    'Median time from onset to commitment': formatSeconds(scores.timeToDecision),
    'Median time from commitment to the keeping stage': formatSeconds(scores.leadOverKeeping),
    'False alarms per hour': formatDecimal(events.falseAlarmsPerHour, 0),
    'Commitments outside turns per hour': formatDecimal(scores.falseCommitmentsPerHour, 0),
    'Gate openings outside turns per hour': formatDecimal(scores.falseAlarmsPerHour, 0),
    'Turns that did not open the gate': `${scores.missedTurns} of ${turns.length}`,
    'Calibration error': formatDecimal(scores.calibrationError),
  };
}

function getSingleClassWarnings({ turns }: Scores): string[] {
  const isOneClass = new Set(turns.map(({ label }) => label)).size === 1;
  return isOneClass
    ? [
        `Every turn is labeled "${turns[0].label}", so accuracy only measures whether the turns were detected.`,
      ]
    : [];
}

/** Formats the scores as lines for the terminal. */
export function formatScoreLines(scores: Scores, shownTimes = HEADLINE_TIMES): string[] {
  const headlineLines = Object.entries(formatHeadlines(scores)).map(([name, value]) => `${name}: ${value}`);
  return [
    `Scored on ${describeSplit(scores)}.`,
    ...getSingleClassWarnings(scores),
    ...(scores.turns.length > 0 ? ['', ...formatTable(createAccuracyTable(scores, shownTimes))] : []),
    '',
    ...headlineLines,
  ];
}

/** Returns the scores without the lists of turns and false alarms. */
export function summarizeScores({ turns, falseAlarms: _falseAlarms, ...summary }: Scores) {
  return { ...summary, turns: turns.length };
}

function renderAccuracyChart({ times, accuracy }: Scores) {
  const points = Object.entries(accuracy).flatMap(([method, curve]) =>
    curve.map(({ estimate }, index) => ({ x: times[index], y: estimate, series: METHOD_NAMES[method] })),
  );
  const band = Plot.areaY(accuracy.hybrid, {
    x: (_, index) => times[index],
    y1: 'low',
    y2: 'high',
    fill: METHOD_COLORS[0],
    fillOpacity: 0.12,
  });
  return renderLineChart(
    points,
    {
      width: HALF_WIDTH,
      x: { label: 'Seconds after onset' },
      y: { label: 'Balanced accuracy', domain: [0, 1] },
      color: {
        domain: Object.keys(accuracy).map((method) => METHOD_NAMES[method]),
        range: METHOD_COLORS,
        legend: true,
      },
      marks: [band],
    },
    'Earliness. The band is the hybrid\'s 95% interval. "Straight" and "unknown" count as wrong.',
  );
}

/** Creates the report section with the scores. */
export function createScoreSection(scores: Scores, shownTimes = HEADLINE_TIMES): Section {
  const { classes, counts } = scores.confusion;
  const labeledCounts = counts.filter((row) => row.some((count) => count > 0));
  const renderCharts = () => [
    renderAccuracyChart(scores),
    renderConfusionChart(
      classes,
      labeledCounts,
      'The label that was committed to in each turn. "Straight" is none.',
    ),
  ];
  return {
    title: scores.heldOut ? 'Held-out accuracy' : 'Accuracy',
    blocks: [
      renderParagraph(
        [
          `Scored on ${describeSplit(scores)}. A false alarm is a commitment outside the labeled turns or to a wrong label. The table shows what each layer achieves alone.`,
          ...getSingleClassWarnings(scores),
        ].join(' '),
      ),
      renderHeadlines(formatHeadlines(scores)),
      ...(scores.turns.length > 0
        ? [renderTable(createAccuracyTable(scores, shownTimes)), renderGallery(renderCharts())]
        : []),
    ],
  };
}

/** Creates the sections on the commitments: the operating curve, the drives, and every error. */
export function createTurnEventSections(
  scores: TurnScores,
  drives: readonly NamedDrive[],
  signals: readonly string[],
  colors: ColorScale,
): Section[] {
  const { events: overall, curve, drives: driveScores, falseAlarms } = scores;
  const misses = scores.turns.filter(({ label, commitment }) => commitment?.label !== label);
  return createEventSections({
    overall,
    curve,
    driveScores,
    misses,
    falseAlarms,
    drives,
    signals,
    colors,
    horizonSeconds: 0,
  });
}
