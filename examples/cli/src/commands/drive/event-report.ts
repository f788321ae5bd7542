// The report sections on commitments: the operating curve, the scores per drive, and every error.
import type { DriveEvent, EventScores, OperatingPoint } from '@mi/maneuver';
import {
  HALF_WIDTH,
  type Html,
  html,
  Plot,
  renderChart,
  renderFigure,
  renderGallery,
  renderParagraph,
  renderTable,
  type Section,
} from '../../report';
import { formatDecimal, formatDuration, formatPercent } from '../../shell/text';
import { type AnyLog, clipExcerptLength, type Excerpt, extractExcerpt } from './excerpt';
import { BACKGROUND_COLOR, type ColorScale, clipLabels, MAX_CHARTED_SIGNALS } from './timeline';

/** The evaluation results that the sections display. */
export interface EventReport {
  overall: EventScores;
  curve: readonly OperatingPoint[];
  driveScores: readonly (EventScores & { drive: number })[];
  /** The labeled events without a correct commitment. */
  misses: readonly DriveEvent[];
  falseAlarms: readonly DriveEvent[];
  drives: readonly { path: string; log: AnyLog; events: readonly Omit<DriveEvent, 'drive'>[] }[];
  signals: readonly string[];
  colors: ColorScale;
  horizonSeconds: number;
}

const MAX_ERROR_FIGURE_COUNT = 600;
const CONTEXT_SECONDS = 4;
const ERROR_FIGURE_LAYOUT = { width: 300, nameWidth: 104, rowHeight: 24, barHeight: 10, pointCount: 80 };

/** Formats `seconds` with one decimal and the unit, or as `n/a` if it is NaN. */
export const formatSeconds = (seconds: number) =>
  Number.isNaN(seconds) ? 'n/a' : `${formatDecimal(seconds, 1)} s`;

function renderTradeoffChart(
  { curve, overall }: EventReport,
  key: 'leadSeconds' | 'recall',
  label: string,
  caption: string,
): Html {
  const points = curve.filter((point) => point.recall > 0);
  const position = { x: 'falseAlarmsPerHour', y: key };
  const maxRate = Math.max(1, ...[overall, ...points].map((point) => point.falseAlarmsPerHour));
  const labeledPoints = points.filter(
    ({ confidence }) => Number.isInteger(+(10 * confidence).toFixed(6)) || confidence === 0.99,
  );
  return renderChart(
    {
      width: HALF_WIDTH,
      grid: true,
      inset: 14,
      x: { label: 'False alarms per hour', domain: [0, maxRate] },
      y: { label, ...(key === 'recall' && { domain: [0, 1] }) },
      marks: [
        Plot.line(points, { ...position, stroke: '#556070', strokeWidth: 1.5 }),
        Plot.dot(labeledPoints, { ...position, r: 2.5, fill: '#556070' }),
        Plot.text(labeledPoints, {
          ...position,
          text: ({ confidence }) => String(confidence),
          dy: -9,
          fontSize: 10,
        }),
        Plot.dot([overall], { ...position, r: 6, symbol: 'diamond', fill: 'black' }),
      ],
    },
    caption,
  );
}

/** Renders an error's signals as plain SVG, which is a hundred times as fast as a plot per signal. */
function renderErrorFigure(
  excerpt: Excerpt,
  error: DriveEvent,
  isFalseAlarm: boolean,
  colors: ColorScale,
  caption: string,
): Html {
  const { width, nameWidth, rowHeight, barHeight } = ERROR_FIGURE_LAYOUT;
  const signals = [...excerpt.signals].slice(0, MAX_CHARTED_SIGNALS);
  const height = barHeight + rowHeight * signals.length + 14;
  const getX = (time: number) =>
    +(
      nameWidth +
      ((width - nameWidth) * (time - excerpt.start)) / (excerpt.end - excerpt.start || 1)
    ).toFixed(1);
  const renderInterval = (
    { start, end, label }: Omit<DriveEvent, 'drive'>,
    y: number,
    intervalHeight: number,
    opacity: number,
  ) =>
    html`<rect x="${getX(start)}" y="${y}" width="${(getX(Math.min(end, excerpt.end)) - getX(start)).toFixed(1)}" height="${intervalHeight}" fill="${colors.range[colors.domain.indexOf(label)] ?? BACKGROUND_COLOR}" opacity="${opacity}"/>`;
  const rows = signals.map(([name, values], row) => {
    const finiteValues = values.filter(Number.isFinite);
    const [min, max] = [Math.min(...finiteValues), Math.max(...finiteValues)];
    const top = barHeight + row * rowHeight;
    const path = values.map((value, index) => {
      const y = top + 3 + (rowHeight - 6) * (max > min ? (max - value) / (max - min) : 0.5);
      const command = Number.isFinite(values[index - 1]) ? 'L' : 'M';
      return Number.isFinite(value) ? `${command}${getX(excerpt.times[index])} ${y.toFixed(1)}` : '';
    });
    const valueRange =
      finiteValues.length > 0 ? `${+min.toPrecision(3)} to ${+max.toPrecision(3)}` : 'missing';
    return html`<text y="${top + 11}">${name.slice(0, 21)}</text><text y="${top + 21}" fill="#77808e" font-size="8">${valueRange}</text><path d="${path.join('')}" fill="none" stroke="#1b2430"/>`;
  });
  const svg = html`<svg viewBox="0 0 ${width} ${height}" width="100%" font-size="9" role="img" aria-label="${caption}">${clipLabels(excerpt).map((label) => renderInterval(label, barHeight, rowHeight * signals.length, 0.25))}${isFalseAlarm && renderInterval(error, 0, barHeight - 3, 1)}${rows}<text x="${nameWidth}" y="${height - 2}">${formatSeconds(excerpt.start)}</text><text x="${width}" y="${height - 2}" text-anchor="end">${formatSeconds(excerpt.end)}</text></svg>`;
  return renderFigure(svg, caption);
}

function renderLegend({ domain, range }: ColorScale): Html {
  return html`<p>${domain.map((label, index) => html`<span style="margin-right:14px;white-space:nowrap"><span style="color:${range[index]}">■</span> ${label}</span> `)}</p>`;
}

function createErrorSection(report: EventReport, isFalseAlarm: boolean): Section {
  const { drives, signals, colors, horizonSeconds } = report;
  const errors = isFalseAlarm ? report.falseAlarms : report.misses;
  const figures = errors.slice(0, MAX_ERROR_FIGURE_COUNT).map((error) => {
    const { path, log, events } = drives[error.drive];
    const interval = {
      start: error.start - horizonSeconds - CONTEXT_SECONDS,
      end: error.end + CONTEXT_SECONDS,
    };
    const excerpt = extractExcerpt(log, clipExcerptLength(interval), {
      signals,
      labels: events,
      maxPointCount: ERROR_FIGURE_LAYOUT.pointCount,
    });
    return renderErrorFigure(
      excerpt,
      error,
      isFalseAlarm,
      colors,
      `${error.label} at ${formatSeconds(error.start)} in ${path}`,
    );
  });
  const remainingRows = errors
    .slice(MAX_ERROR_FIGURE_COUNT)
    .map(({ drive, start, label }) => [drives[drive].path, formatDecimal(start, 1), label]);
  const explanation = isFalseAlarm
    ? 'Each commitment that overlaps no labeled event of its class. The bar is the commitment, and labeled events are shaded.'
    : 'Each labeled event without a commitment to its class. Labeled events are shaded.';
  return {
    title: `${isFalseAlarm ? 'False alarms' : 'Misses'} (${errors.length})`,
    blocks:
      errors.length === 0
        ? [renderParagraph('There are none.')]
        : [
            renderParagraph(explanation),
            renderLegend(colors),
            renderGallery(figures, 280),
            ...(remainingRows.length > 0
              ? [
                  renderTable(
                    { header: ['Log', 'Time (s)', 'Label'], rows: remainingRows },
                    'The remaining ones.',
                  ),
                ]
              : []),
          ],
  };
}

/** Creates the sections that both commands' evaluation reports have. */
export function createEventSections(report: EventReport): Section[] {
  const rows = report.driveScores.map(
    ({ drive, hours, eventCount, missCount, falseAlarmCount, falseAlarmsPerHour, leadSeconds }) => [
      report.drives[drive].path,
      formatDuration(3600 * hours),
      eventCount,
      formatPercent(1 - missCount / eventCount),
      falseAlarmCount,
      formatDecimal(falseAlarmsPerHour, 0),
      formatSeconds(leadSeconds),
    ],
  );
  const tradeoffBlocks = [
    renderParagraph(
      'Each point is one --confidence, and the diamond is the recognizer as fitted. Lead is the time from a correct commitment to the labeled start; it is negative when the commitment comes later.',
    ),
    renderGallery([
      renderTradeoffChart(report, 'leadSeconds', 'Median lead (s)', 'Earliness against false alarms.'),
      renderTradeoffChart(report, 'recall', 'Recall', 'Recall against false alarms.'),
    ]),
  ];
  return [
    ...(report.curve.some(({ recall }) => recall > 0)
      ? [{ title: 'Earliness and false alarms', blocks: tradeoffBlocks }]
      : []),
    {
      title: 'Scores per drive',
      blocks: [
        renderTable({
          header: ['Log', 'Length', 'Labeled', 'Recognized', 'False alarms', 'Per hour', 'Median lead'],
          rows,
        }),
      ],
    },
    createErrorSection(report, false),
    createErrorSection(report, true),
  ];
}
