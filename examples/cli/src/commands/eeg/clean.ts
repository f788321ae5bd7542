import { parse } from 'node:path';
import { applyCleaning, type Cleaned, cleanRecording, type IcaMethod, readExcerpt } from '@mi/eeg-dsp';
import { writeEeg } from '@mi/io/node';
import type { CommandResult, OutputOptions } from '../../shell/command';
import { openOutput } from '../../shell/output';
import { withProgress } from '../../shell/progress';
import { formatDuration, formatSimulatedNote } from '../../shell/text';
import { openRecording, type ReadingOptions, runWithFileName } from './recordings';
import { renderCleaningReport } from './report/cleaning';

interface CleanFlags extends ReadingOptions, OutputOptions {
  mains?: number;
  low?: number;
  high?: number;
  method?: 'fir' | 'iir';
  reference: 'average' | 'original';
  ica: IcaMethod | 'none';
  remove?: number[];
  asr?: number;
  keepBadChannels?: boolean;
  format: 'edf' | 'bdf';
  seed: number;
}

// Cleaning holds about seven copies of the samples that it is fitted to, at 8 bytes per value.
const MAX_FITTED_VALUE_COUNT = 12e6;

function describeSteps({
  mainsHz,
  lowHz,
  highHz,
  method,
  reference,
  badChannels,
  ica,
  components,
  removed,
  asr,
}: Cleaned): string[] {
  const report = ica?.report;
  return [
    `Zero-phase ${method.toUpperCase()} filters: ${mainsHz ? `a notch at ${mainsHz} Hz` : 'no notch'}, and a band-pass from ${lowHz} to ${highHz} Hz. Reference: ${reference}.`,
    ...badChannels.map(
      ({ channel, reason, interpolated }) =>
        `Bad channel ${channel}: ${reason}. It was ${interpolated ? 'interpolated' : 'kept, since it could not be interpolated'}.`,
    ),
    report
      ? `ICA (${report.method}) found ${components.length} components and ${report.converged ? 'converged' : 'had not converged'} after ${report.iterations} iterations. ${removed.length} removed.`
      : 'No ICA.',
    ...(asr
      ? [
          `Artifact subspace reconstruction with cutoff ${asr.report.cutoff}, calibrated on ${formatDuration(asr.report.cleanSeconds)}.`,
        ]
      : []),
  ];
}

/** Runs `mi eeg clean`. */
export async function runCommand(file: string, options: CleanFlags): Promise<CommandResult> {
  const { name } = parse(file);
  const fileNames = {
    recording: `${name}-clean.${options.format}`,
    ica: `${name}-ica.json`,
    report: `${name}-report.html`,
  };
  const output = openOutput(options, Object.values(fileNames), [file]);
  using resources = new DisposableStack();
  const source = await openRecording(file, options, resources);
  const raw = readExcerpt(source, { maxValueCount: MAX_FITTED_VALUE_COUNT });
  const isExcerpt = raw.data.shape[1] < source.sampleCount;
  const cleaned = await withProgress('Cleaning', (reportProgress) =>
    runWithFileName(file, () =>
      cleanRecording(raw, {
        mainsHz: options.mains === 0 ? false : options.mains,
        lowHz: options.low,
        highHz: options.high,
        method: options.method,
        reference: options.reference,
        ica: options.ica !== 'none' && options.ica,
        remove: options.remove,
        asrCutoff: options.asr,
        badChannels: !options.keepBadChannels,
        seed: options.seed,
        onProgress: ({ iteration, maxIterations }) =>
          reportProgress(iteration / maxIterations, `ICA iteration ${iteration}`),
      }),
    ),
  );
  const { recording, filtered: _, ica, asr, ...cleaningSummary } = cleaned;
  const steps = describeSteps(cleaned);
  if (isExcerpt)
    steps.push(
      `The steps were fitted to ${formatDuration(raw.data.shape[1] / raw.sampleRate)} of evenly spaced excerpts, which the report shows, and applied to the whole recording.`,
    );
  const cleanedOutput = isExcerpt ? runWithFileName(file, () => applyCleaning(source, cleaned)) : recording;
  await withProgress('Writing', () => writeEeg(output.getPath(fileNames.recording), cleanedOutput));
  const files = {
    recording: output.getPath(fileNames.recording),
    ica: ica && (await output.write(fileNames.ica, JSON.stringify(ica))),
    report: await output.write(fileNames.report, renderCleaningReport(file, source, raw, cleaned, steps)),
  };
  const removalLines = cleaned.removed.map((component) => {
    const { artifact, score, reason } = cleaned.components[component];
    return `  ${component}: ${artifact ? `${artifact} (${score.toFixed(2)}), since ${reason}` : 'as requested'}`;
  });
  return {
    json: {
      simulated: raw.simulated === true,
      ...cleaningSummary,
      ica: ica?.report,
      asr: asr?.report,
      files,
    },
    lines: [
      ...formatSimulatedNote(raw.simulated),
      ...steps,
      ...removalLines,
      `Wrote ${Object.values(files).filter(Boolean).join(', ')}`,
    ],
  };
}
