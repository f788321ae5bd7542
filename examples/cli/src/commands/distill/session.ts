// The steps that train, study and compare share.
import type { CommonOptions, Estimate, StudyData, StudyPlan, StudyProgress } from '@mi/study';
import { connectQueue, readManifest } from '@mi/study/node';
import type { CommandResult } from '../../shell/command';
import { startDevice } from '../../shell/device';
import { type Output, openOutput } from '../../shell/output';
import { type ProgressCallback, printNote, withProgress } from '../../shell/progress';
import { formatCount, formatDuration } from '../../shell/text';
import { loadWeightsWithProgress, type StudyFlags, toStudyOptions } from './options';
import { formatPlan } from './report/text';

/** The parts that differ between train, study and compare. */
export interface StudyCommand<Name extends string, Result> {
  /** The files that it writes to `--out`. */
  fileNames: readonly Name[];
  plan(data: StudyData, options: CommonOptions): Promise<StudyPlan>;
  execute(data: StudyData, options: CommonOptions): Promise<Result>;
  writeResult(result: Result, output: Output<Name>): Promise<CommandResult>;
}

/** Creates an `onProgress` callback. Training takes nearly all of the time, so only it advances the bar. */
export function createProgressHandler(reportProgress: ProgressCallback): (progress: StudyProgress) => void {
  return ({ stage, done, total, workFraction = 0, detail }) => {
    if (stage === 'training')
      reportProgress(workFraction, `${Math.floor(done)} of ${total} runs done; ${detail}`);
    else if (stage === 'test') reportProgress(1, 'testing');
    else reportProgress(0, `preparing ${stage}, ${done} of ${total}`);
  };
}

function printEstimate({ runs, seconds }: Estimate, isQueued: boolean): void {
  // On a terminal, the estimate needs its own line below the progress bar.
  if (process.stderr.isTTY) printNote('');
  const scope = isQueued ? ' for one worker like this machine' : '';
  printNote(
    `${formatCount(runs, 'training')} to go, about ${formatDuration(seconds)}${scope}. Finished ones are stored, so the same command resumes.`,
  );
}

/** Checks the queue, the manifest and the output directory, and then executes `command` or prints its plan. */
export async function runStudyCommand<const Name extends string, Result>(
  manifestPath: string,
  flags: StudyFlags,
  command: StudyCommand<Name, Result>,
): Promise<CommandResult> {
  const options = await toStudyOptions(flags);
  await using queue =
    flags.queue === undefined || flags.dryRun
      ? undefined
      : await connectQueue(flags.queue, { name: flags.queueName });
  const data = await withProgress('Checking', (reportProgress) =>
    readManifest(manifestPath, { onProgress: ({ done, total }) => reportProgress(done / total) }),
  );
  if (flags.dryRun) {
    await startDevice(flags);
    const plan = await command.plan(data, options);
    return { json: plan, lines: formatPlan(plan) };
  }
  const inputPaths = [...data.files, flags.settings, options.student?.pretrained].filter(
    (path) => typeof path === 'string',
  );
  const output = openOutput(flags, command.fileNames, inputPaths);
  await startDevice(flags);
  const result = await withProgress('Training', (reportProgress) =>
    command.execute(data, {
      ...options,
      queue,
      loadWeights: (name) => loadWeightsWithProgress(name, reportProgress),
      onEstimate: (estimate) => printEstimate(estimate, queue !== undefined),
      onProgress: createProgressHandler(reportProgress),
    }),
  );
  return command.writeResult(result, output);
}
