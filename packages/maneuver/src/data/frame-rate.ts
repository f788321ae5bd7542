import { sum } from '@mi/core';

/** The properties of a drive that determine the frame rate. */
export interface DriveSummary {
  sampleRate: number;
  /** One label per event. */
  labels: readonly string[];
}

const MAX_DEFAULT_FRAME_RATE = 10;

/**
 * Returns whether `subset` is representative of `drives`: it has every class, and most of the events or most of the drives
 * that have events.
 */
export function isRepresentative(subset: readonly DriveSummary[], drives: readonly DriveSummary[]): boolean {
  const countClasses = (list: readonly DriveSummary[]) => new Set(list.flatMap(({ labels }) => labels)).size;
  const isMajority = (getCount: (drive: DriveSummary) => number) =>
    2 * sum(subset.map(getCount)) > sum(drives.map(getCount));
  return (
    countClasses(subset) === countClasses(drives) &&
    (isMajority(({ labels }) => labels.length) || isMajority(({ labels }) => Math.sign(labels.length)))
  );
}

/**
 * Selects the rate at which a model runs, so that a few low-rate logs do not lower it for all drives.
 *
 * @param requestedFrameRate In Hz. By default, the highest rate up to 10 Hz that a representative subset reaches.
 * @returns The frame rate, and the sample rate below which a drive is excluded from training, both in Hz.
 */
export function selectFrameRate(
  drives: readonly DriveSummary[],
  requestedFrameRate?: number,
): { frameRate: number; minSampleRate: number } {
  const isSupported = (rate: number) =>
    isRepresentative(
      drives.filter(({ sampleRate }) => sampleRate >= rate),
      drives,
    );
  const candidates = [
    ...new Set(drives.map(({ sampleRate }) => Math.min(sampleRate, MAX_DEFAULT_FRAME_RATE))),
  ];
  const frameRate = requestedFrameRate ?? candidates.sort((a, b) => b - a).find(isSupported) ?? candidates[0];
  return { frameRate, minSampleRate: isSupported(frameRate / 2) ? frameRate / 2 : 0 };
}
