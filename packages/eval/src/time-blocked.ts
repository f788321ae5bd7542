import {
  clamp,
  createLabelRule,
  groupIndicesByLabel,
  type Label,
  MiError,
  Rule,
  range,
  readOptions,
  rule,
} from '@mi/core';
import { assertEnoughItems, createFoldsRule, createTestFractionRule, type Split } from './split';

/** The time interval that an item covers, from `start` up to `end`. */
export interface TimeSpan {
  start: number;
  end: number;
  /** The recording whose clock the times are on. Items of different sources never overlap. */
  source?: Label;
}

/** Options of {@link timeBlockedSplit}. */
export interface TimeBlockedSplitOptions {
  /** The fraction of the items to hold out. The default is 0.2. */
  testFraction?: number;
  /** The minimum time between a training item and a test item. The default, 0, only forbids overlap. */
  gap?: number;
}

/** Options of {@link timeBlockedFolds}. */
export interface TimeBlockedFoldsOptions extends Pick<TimeBlockedSplitOptions, 'gap'> {
  /** The default is 5. */
  folds?: number;
}

type Span = Required<TimeSpan>;

const createGapRule = () => rule.number({ min: 0 }).default(0);

function readSpans(functionName: string, times: unknown): Span[] {
  const numberRule = rule.number();
  const sourceRule = createLabelRule().default('');
  const spanRule = new Rule((value, context): Span => {
    const getFieldContext = (key: string) => ({ ...context, name: `${context.name}.${key}` });
    if (typeof value !== 'object' || value === null) {
      const instant = numberRule.read(value, context);
      return { start: instant, end: instant, source: '' };
    }
    const input = value as TimeSpan;
    const start = numberRule.read(input.start, getFieldContext('start'));
    const end = numberRule.read(input.end, getFieldContext('end'));
    if (end >= start) return { start, end, source: sourceRule.read(input.source, getFieldContext('source')) };
    throw new MiError(
      context.code,
      functionName,
      `${context.name} ends at ${end}, before its start at ${start}`,
    );
  });
  return rule.array(spanRule).check(functionName, 'times', times);
}

function sortByTime(spans: Span[]): number[] {
  const bySource = groupIndicesByLabel(spans.map(({ source }) => source));
  return [...bySource.values()].flatMap((members) => members.sort((a, b) => spans[a].start - spans[b].start));
}

/** Tests on `block`, and trains on the items that are at least `gap` away from it. */
function createPurgedSplit(functionName: string, spans: Span[], block: number[], gap: number): Split {
  const extents = new Map<Label, { firstStart: number; lastStart: number; end: number }>();
  for (const index of block) {
    const { start, end, source } = spans[index];
    const extent = extents.get(source) ?? { firstStart: start, lastStart: start, end };
    extents.set(source, { firstStart: extent.firstStart, lastStart: start, end: Math.max(extent.end, end) });
  }
  const train = range(spans.length).filter((index) => {
    const { start, end, source } = spans[index];
    const extent = extents.get(source);
    if (extent === undefined) return true;
    return start < extent.firstStart
      ? end + gap <= extent.firstStart
      : start > extent.lastStart && start >= extent.end + gap;
  });
  if (train.length === 0) {
    const message = `every other item overlaps the ${block.length} test items or is within gap ${gap} of them; decrease gap or the test size`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }
  return { train, test: block.sort((a, b) => a - b) };
}

/**
 * Holds out the latest items. An item that overlaps the test block, or is within `gap` of it, is on neither side.
 *
 * @param times An instant or a span per item, in the unit of `gap`.
 * @throws `INSUFFICIENT_DATA` if no training item remains; `INVALID_INPUT` for a span that ends before it starts.
 */
export function timeBlockedSplit(
  times: ArrayLike<number | TimeSpan>,
  options?: TimeBlockedSplitOptions,
): Split {
  const functionName = 'timeBlockedSplit';
  const { testFraction, gap } = readOptions(functionName, options, {
    testFraction: createTestFractionRule(),
    gap: createGapRule(),
  });
  const spans = readSpans(functionName, times);
  assertEnoughItems(functionName, spans.length, 2, 'items');
  const count = clamp(Math.round(spans.length * testFraction), 1, spans.length - 1);
  return createPurgedSplit(functionName, spans, sortByTime(spans).slice(-count), gap);
}

/**
 * Creates folds that each test on one contiguous block of time, separated from training as in {@link timeBlockedSplit}.
 *
 * @param times An instant or a span per item, in the unit of `gap`.
 * @throws `INSUFFICIENT_DATA` if no training item remains; `INVALID_INPUT` for a span that ends before it starts.
 */
export function timeBlockedFolds(
  times: ArrayLike<number | TimeSpan>,
  options?: TimeBlockedFoldsOptions,
): Split[] {
  const functionName = 'timeBlockedFolds';
  const { folds, gap } = readOptions(functionName, options, {
    folds: createFoldsRule(),
    gap: createGapRule(),
  });
  const spans = readSpans(functionName, times);
  assertEnoughItems(functionName, spans.length, folds, 'items');
  const order = sortByTime(spans);
  const getFoldStart = (fold: number) => Math.round((fold * order.length) / folds);
  return range(folds).map((fold) =>
    createPurgedSplit(functionName, spans, order.slice(getFoldStart(fold), getFoldStart(fold + 1)), gap),
  );
}
