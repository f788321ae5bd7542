// Teacher data with one trial per clip: signals, features and precomputed outputs.
import { range, toDense } from '@mi/core';
import { SIGNAL_STEP_COUNT } from '../data/signal';
import type { TeacherSource } from '../data/teacher-source';
import type { Experiment } from '../experiment';
import type { InputLayout } from '../runs/networks';
import type { InputExtractor, Trials } from './trials';

/** A sequence teacher reads every fourth time step. Each phase is a view, which acts as temporal jitter. */
export const SIGNAL_PHASE_COUNT = 4;

/** Returns the values of `isMirrored` for which the signal is known: `[false]` or `[false, true]`. */
export function listMirrorStates({ mirroring }: Experiment): boolean[] {
  return mirroring.enabled && mirroring.negatedChannels !== undefined ? [false, true] : [false];
}

/** Returns the signal of clip `clipIndex` or of its mirror image, [SIGNAL_STEP_COUNT, channelCount]. */
export function getSignal(
  { data, mirroring }: Experiment,
  clipIndex: number,
  isMirrored = false,
): number[][] {
  const negatedChannels = (isMirrored && mirroring.enabled && mirroring.negatedChannels) || [];
  const signs = (data.signalChannels ?? []).map((name) => (negatedChannels.includes(name) ? -1 : 1));
  return (data.clips[clipIndex].signal ?? []).map((row) => signs.map((sign, channel) => sign * row[channel]));
}

function toSignalViews(signal: number[][], layout: InputLayout): (number[] | number[][])[] {
  if (layout === 'vector') return [signal[0].flatMap((_, channel) => signal.map((row) => row[channel]))];
  return range(SIGNAL_PHASE_COUNT).map((phase) =>
    range(SIGNAL_STEP_COUNT / SIGNAL_PHASE_COUNT).map((step) => signal[step * SIGNAL_PHASE_COUNT + phase]),
  );
}

/** Creates one trial for each clip that has a signal, features or precomputed outputs. */
export function createClipTrials(experiment: Experiment, source: TeacherSource, layout: InputLayout): Trials {
  const { functionName, data } = experiment;
  const clipIndices = data.clips.flatMap((clip, index) =>
    (clip.signal ?? clip.features ?? clip.teacherOutputs) ? index : [],
  );
  const extractInputs: InputExtractor = (trialIndices, isMirrored) => {
    const views = trialIndices.flatMap((trial): ArrayLike<unknown>[] =>
      source === 'signal'
        ? toSignalViews(getSignal(experiment, clipIndices[trial], isMirrored), layout)
        : [data.clips[clipIndices[trial]].features ?? []],
    );
    return toDense(functionName, 'the teacher inputs', views, { rank: [2, 3] });
  };
  return {
    source,
    clipIndices,
    subjects: clipIndices.map(() => source),
    droppedCount: 0,
    viewCount: source === 'signal' && layout === 'sequence' ? SIGNAL_PHASE_COUNT : 1,
    fitExtractor: () => extractInputs,
  };
}
