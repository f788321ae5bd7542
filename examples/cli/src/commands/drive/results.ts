// Writes what `train` and `evaluate` produce, for both recognizers.
import { renderReport, type Section } from '../../report';
import type { CommandResult } from '../../shell/command';
import type { Output } from '../../shell/output';
import { formatSimulatedNote } from '../../shell/text';
import { isAnySimulated, type NamedLog } from './logs';

/** The result of a command's `loadDrives`. `source` says where the labels came from. */
interface Dataset<Name extends string> {
  output: Output<Name>;
  drives: readonly NamedLog[];
  source: string;
}

/** A result as an HTML report, as the fields of `--json` and as lines of text. */
interface Presentation {
  title: string;
  sections: Section[];
  json: object;
  lines: string[];
}

/** Writes a fitted recognizer and its report. */
export async function writeModel(
  { output, drives, source }: Dataset<'model.json' | 'report.html'>,
  recognizer: object,
  { title, sections, json, lines }: Presentation,
): Promise<CommandResult> {
  const simulated = isAnySimulated(drives);
  const model = await output.write('model.json', JSON.stringify(recognizer));
  const report = await output.write(
    'report.html',
    renderReport({ title, summary: source, simulated, sections }),
  );
  return {
    json: { simulated, source, ...json, model, report },
    lines: [...formatSimulatedNote(simulated), source, ...lines, '', `Model: ${model}`, `Report: ${report}`],
  };
}

/** Writes the scores of an evaluation and their report. `eventName` is what one labeled interval is called. */
export async function writeEvaluation(
  { output, drives, source }: Dataset<'evaluation.json' | 'evaluation.html'>,
  { scores, warnings, trainingLogs }: { scores: object; warnings: string[]; trainingLogs?: string[] },
  { title, eventName, sections, json, lines }: Presentation & { eventName: string },
): Promise<CommandResult> {
  const simulated = isAnySimulated(drives);
  const context = { simulated, source, warnings, trainingLogs, logs: drives.map(({ path }) => path) };
  const detailsPath = await output.write('evaluation.json', JSON.stringify({ ...context, ...scores }));
  const summary = [source, ...warnings].join(' ');
  const report = await output.write('evaluation.html', renderReport({ title, summary, simulated, sections }));
  return {
    json: { ...context, ...json, details: detailsPath, report },
    lines: [
      ...formatSimulatedNote(simulated),
      source,
      ...warnings,
      ...lines,
      '',
      `Each ${eventName}: ${detailsPath}`,
      `Report: ${report}`,
    ],
  };
}
