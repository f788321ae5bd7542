// Drives the two passes over a source.
import type { FileContext } from '../../file/context';
import type { LogSettings } from '../options';
import type { LogSource, RowBatch } from '../source';
import { type LogBlockPosition, LogResampler } from './resampler';
import { LogScan, type SignalLogFile } from './scan';

/** Reads a whole log from a synchronous source. */
export function resampleLogSync(
  context: FileContext,
  source: LogSource<Iterable<RowBatch>>,
  settings: LogSettings,
): SignalLogFile {
  const scan = new LogScan(context, source, settings);
  for (const batch of source.read(scan.filter)) scan.add(batch);
  const resampler = new LogResampler(scan.createPlan(false), false);
  for (const batch of scan.cachedBatches ?? source.read(scan.filter)) resampler.write(batch);
  resampler.write(undefined);
  return resampler.getLog();
}

/** Runs the first pass. */
export async function scanLog(
  context: FileContext,
  source: LogSource,
  settings: LogSettings,
): Promise<LogScan> {
  const scan = new LogScan(context, source, settings);
  for await (const batch of source.read(scan.filter)) scan.add(batch);
  return scan;
}

/** Runs the second pass into memory, and returns the resampler that holds the log. */
export async function resampleLog(scan: LogScan): Promise<LogResampler> {
  const resampler = new LogResampler(scan.createPlan(false), false);
  for await (const batch of scan.cachedBatches ?? scan.source.read(scan.filter)) resampler.write(batch);
  resampler.write(undefined);
  return resampler;
}

/** Runs the second pass in constant memory. */
export async function* resampleLogInBlocks(scan: LogScan): AsyncGenerator<SignalLogFile & LogBlockPosition> {
  const resampler = new LogResampler(scan.createPlan(true), true);
  for await (const batch of scan.cachedBatches ?? scan.source.read(scan.filter)) yield* resampler.push(batch);
  yield* resampler.push(undefined);
}
