import { MiError } from '@mi/core';
import { writeFileAtomic } from '@mi/core/node';
import { type CsvValue, formatCsvRow, type SignalLogFile } from '@mi/io';
import { renderParagraph, renderReport, renderTable, type Section } from '../../report';
import type { CommandResult } from '../../shell/command';
import { openOutput } from '../../shell/output';
import { printNote } from '../../shell/progress';
import { formatDuration, formatSimulatedNote, formatTable } from '../../shell/text';
import { ExcerptRecorder } from './excerpt';
import { DECISIONS_FILE, findInputs } from './inputs';
import { getDuration, ModelLogReader } from './logs';
import type { BaseDecision, PredictFlags, Predictor } from './predictor';

const MAX_PRINTED_EVENT_COUNT = 40;
const MAX_REPORTED_EVENT_COUNT = 2000;
const MAX_EXCERPT_COUNT = 3;
/** The CSV is written in pieces of about this many characters. */
const CHUNK_LENGTH = 2 ** 16;

const roundToFourDecimals = (value: number) => Math.round(value * 1e4) / 1e4;

/** Returns a function that formats a decision's cells after its time. It reuses the last text, since most samples repeat it. */
function createRowFormatter<Decision extends BaseDecision>({ csvFields, model }: Predictor<Decision>) {
  const { classes } = model;
  let previousDecision: Decision | undefined;
  let fieldsText = '';
  let text = '';
  return (decision: Decision) => {
    const hasNewFields =
      previousDecision === undefined ||
      csvFields.some((field) => decision[field] !== previousDecision?.[field]);
    if (hasNewFields)
      fieldsText = formatCsvRow(csvFields.map((field) => decision[field] as CsvValue)).slice(0, -1);
    if (hasNewFields || decision.probabilities !== previousDecision?.probabilities) {
      text = `,${fieldsText},${classes.map((label) => roundToFourDecimals(decision.probabilities[label])).join(',')}\n`;
    }
    previousDecision = decision;
    return text;
  };
}

/** Decides at every sample of the logs, in constant memory, and writes the decisions and a report. */
export async function predictFiles<Decision extends BaseDecision, Event extends object>(
  predictor: Predictor<Decision, Event>,
  inputs: string[],
  flags: PredictFlags,
): Promise<CommandResult> {
  const { model, eventName } = predictor;
  const { logPaths } = await findInputs(inputs, flags);
  const output = openOutput(flags, [DECISIONS_FILE, 'decisions.html'], [...logPaths, flags.model]);
  const logReader = new ModelLogReader(model, flags);
  const hasFileColumn = logPaths.length > 1;
  const events: (Event & { file?: string })[] = [];
  const sections: Section[] = [];
  const totals = { sampleCount: 0, seconds: 0, simulated: false };

  async function* predictLog(path: string): AsyncGenerator<string> {
    await using resources = new AsyncDisposableStack();
    const { log: firstBlock, blocks } = await logReader.open(path, async (options) => {
      const blocks = resources.adopt(
        predictor.streamLog(path, options),
        async (generator) => void (await generator.return(undefined)),
      );
      return { log: (await blocks.next()).value as SignalLogFile, blocks };
    });
    const signalNames = model.signals.filter((name) => Object.hasOwn(firstBlock.signals, name));
    if (signalNames.length === 0)
      throw new MiError(
        'INVALID_INPUT',
        path,
        `has none of the model's signals (${model.signals.join(', ')})`,
      );
    predictor.checkSignals(path, signalNames, true);

    const { sampleRate } = firstBlock;
    const stream = model.stream({ sampleRate, confidence: flags.confidence });
    const recorder = new ExcerptRecorder<Decision>(signalNames, sampleRate);
    const formatRow = createRowFormatter(predictor);
    const prefix = hasFileColumn ? `${formatCsvRow([path]).slice(0, -1)},` : '';
    const sample = Object.fromEntries(signalNames.map((name) => [name, Number.NaN]));
    const logEvents: Event[] = [];
    let { notes } = firstBlock;
    for (let block: SignalLogFile | undefined = firstBlock; block; block = (await blocks.next()).value) {
      const { signals } = block;
      const columns = signalNames.map((name) => signals[name]);
      let text = '';
      for (let index = 0; index < columns[0].length; index++) {
        for (let signalIndex = 0; signalIndex < columns.length; signalIndex++)
          sample[signalNames[signalIndex]] = columns[signalIndex][index];
        const decision = stream.push(sample);
        predictor.updateEvents(logEvents, decision);
        recorder.push(sample, decision);
        text += prefix + roundToFourDecimals(decision.time) + formatRow(decision);
        if (text.length < CHUNK_LENGTH) continue;
        yield text;
        text = '';
      }
      yield text;
      ({ notes } = block);
      totals.sampleCount += columns[0].length;
      totals.seconds += getDuration(block);
    }
    for (const text of notes) printNote(`${path}: ${text}`);
    for (const event of logEvents) events.push(hasFileColumn ? { file: path, ...event } : event);
    totals.simulated ||= firstBlock.simulated ?? false;
    if (sections.length < MAX_EXCERPT_COUNT) {
      sections.push({
        title: `Signals and decisions: ${path}`,
        blocks: await predictor.renderExcerpt(recorder.getExcerptWithMostEvents()),
      });
    }
  }

  async function* generateCsv(): AsyncGenerator<string> {
    const probabilityNames = model.classes.map((label) => `p(${label})`);
    yield formatCsvRow([
      ...(hasFileColumn ? ['file'] : []),
      'time',
      ...predictor.csvFields,
      ...probabilityNames,
    ]);
    for (const path of logPaths) yield* predictLog(path);
  }
  const decisionsPath = output.getPath(DECISIONS_FILE);
  await writeFileAtomic(decisionsPath, generateCsv());

  const { simulated, sampleCount, seconds } = totals;
  const createEventTable = (maxCount: number) => ({
    header: [...(hasFileColumn ? ['Log'] : []), ...predictor.eventHeader],
    rows: events
      .slice(0, maxCount)
      .map((event) => [...(event.file ? [event.file] : []), ...predictor.formatEvent(event)]),
  });
  const formatSummary = (maxCount: number) =>
    `${events.length} ${eventName} in ${formatDuration(seconds)} of ${hasFileColumn ? `${logPaths.length} logs` : logPaths[0]}${events.length > maxCount ? `; the first ${maxCount} are listed` : ''}.`;
  const eventList =
    events.length > 0
      ? renderTable(createEventTable(MAX_REPORTED_EVENT_COUNT))
      : renderParagraph('None were found.');
  sections.push({ title: `Recognized ${eventName}`, blocks: [eventList] });
  const report = await output.write(
    'decisions.html',
    renderReport({
      title: predictor.title,
      summary: formatSummary(MAX_REPORTED_EVENT_COUNT),
      simulated,
      sections,
    }),
  );
  return {
    json: { simulated, samples: sampleCount, [eventName]: events, decisions: decisionsPath, report },
    lines: [
      ...formatSimulatedNote(simulated),
      formatSummary(MAX_PRINTED_EVENT_COUNT),
      ...(events.length > 0 ? ['', ...formatTable(createEventTable(MAX_PRINTED_EVENT_COUNT))] : []),
      '',
      `Decisions: ${decisionsPath}`,
      `Report: ${report}`,
    ],
  };
}
