import { replaceControlCharacters } from './text';

/** Reports the completed fraction of a task, from 0 to 1, and optionally its current step. */
export type ProgressCallback = (fraction: number, detail?: string) => void;

const PROGRESS_BAR_STEPS = 1000;
const LOG_INTERVAL_MS = 15_000;

/** Prints to standard error, since standard output is reserved for results. */
export function printNote(text: string): void {
  console.error(replaceControlCharacters(text));
}

/** Runs `operation` with a progress bar or, if standard error is not a terminal, periodic log lines. */
export async function withProgress<Result>(
  task: string,
  operation: (reportProgress: ProgressCallback) => Result | Promise<Result>,
): Promise<Result> {
  if (!process.stderr.isTTY) return operation(createProgressLogger(task));
  const { Presets, SingleBar } = (await import('cli-progress')).default;
  const bar = new SingleBar(
    { format: '{bar} {percentage}%  {task}  {detail}', barsize: 24 },
    Presets.shades_classic,
  );
  bar.start(PROGRESS_BAR_STEPS, 0, { task: replaceControlCharacters(task), detail: '' });
  try {
    const result = await operation((fraction, detail = '') =>
      bar.update(fraction * PROGRESS_BAR_STEPS, { detail: replaceControlCharacters(detail) }),
    );
    bar.update(PROGRESS_BAR_STEPS, { detail: '' });
    return result;
  } finally {
    bar.stop();
  }
}

function createProgressLogger(task: string): ProgressCallback {
  let lastLogTime = performance.now();
  return (fraction, detail = '') => {
    if (performance.now() - lastLogTime < LOG_INTERVAL_MS) return;
    lastLogTime = performance.now();
    printNote(`${task}: ${Math.floor(100 * fraction)}%  ${detail}`.trimEnd());
  };
}
