// How an evaluation is shown, in the terminal and in reports.
import type { ManeuverEvaluation, ManeuverScores } from '@mi/maneuver';
import {
  renderConfusionChart,
  renderGallery,
  renderHeadlines,
  renderParagraph,
  renderTable,
  type Section,
} from '../../report';
import { formatDecimal, formatDuration, formatPercent, formatTable, type Table } from '../../shell/text';
import { createEventSections, type EventReport, formatSeconds } from '../drive/event-report';
import type { NamedDrive } from './fitting';

type Scores = ManeuverScores & Partial<ManeuverEvaluation>;

const LAYER_NAMES: Record<string, string> = {
  hybrid: 'All layers',
  hmm: 'HMMs alone',
  network: 'RBF network alone',
  regression: 'Logistic regression alone',
  forest: 'Forest alone',
};

function describeSplit({ heldOut, folds, eventCount, hours }: Scores, drives: readonly NamedDrive[]): string {
  const heldOutUnit = drives.some(({ group }) => group !== undefined) ? 'whole drivers' : 'whole drives';
  const split = heldOut
    ? `, with ${heldOut === 'blocks' ? 'blocks of drives' : heldOutUnit} held out in ${folds} folds`
    : '';
  return `Scored on ${eventCount} maneuvers in ${formatDuration(3600 * hours)}${split}.`;
}

function formatHeadlines(scores: Scores): Record<string, string> {
  return {
    'Maneuvers recognized': `${scores.eventCount - scores.missCount} of ${scores.eventCount}`,
    Precision: formatPercent(scores.precision),
    Recall: formatPercent(scores.recall),
    'False alarms per hour': formatDecimal(scores.falseAlarmsPerHour, 1),
    'Median lead before the labeled start': formatSeconds(scores.leadSeconds),
    'Calibration error': formatDecimal(scores.calibrationError),
  };
}

function createLayerTable({ frameF1 }: Scores): Table {
  return {
    header: ['Layer', 'Macro F1 over frames'],
    rows: Object.entries(frameF1).map(([layer, f1]) => [LAYER_NAMES[layer], formatDecimal(f1)]),
  };
}

/** Formats the scores as lines for the terminal. */
export function formatScoreLines(scores: Scores, drives: readonly NamedDrive[]): string[] {
  const headlineLines = Object.entries(formatHeadlines(scores)).map(([name, value]) => `${name}: ${value}`);
  return [describeSplit(scores, drives), '', ...headlineLines, '', ...formatTable(createLayerTable(scores))];
}

/** Returns the scores without the lists of maneuvers and false alarms. */
export function summarizeScores({ maneuvers: _maneuvers, falseAlarms: _falseAlarms, ...summary }: Scores) {
  return summary;
}

/** Creates every section of an evaluation. */
export function createScoreSections(
  scores: Scores,
  context: Pick<EventReport, 'signals' | 'colors' | 'horizonSeconds'> & { drives: readonly NamedDrive[] },
): Section[] {
  const { curve, drives: driveScores, falseAlarms, confusion } = scores;
  const misses = scores.maneuvers.filter(({ leadSeconds }) => leadSeconds === undefined);
  const definitions =
    'A false alarm is a commitment that overlaps no labeled maneuver of its class. Precision and recall are means over the classes.';
  const figures = [
    renderTable(createLayerTable(scores), 'What each layer achieves alone, with "none" as a class.'),
    ...(confusion.classes.length > 0
      ? [renderConfusionChart(confusion.classes, confusion.counts, 'Frames by label.')]
      : []),
  ];
  return [
    {
      title: scores.heldOut ? 'Held-out accuracy' : 'Accuracy',
      blocks: [
        renderParagraph(`${describeSplit(scores, context.drives)} ${definitions}`),
        renderHeadlines(formatHeadlines(scores)),
        renderGallery(figures),
      ],
    },
    ...createEventSections({ ...context, overall: scores, curve, driveScores, misses, falseAlarms }),
  ];
}
