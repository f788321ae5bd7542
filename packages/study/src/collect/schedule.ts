import {
  childSeed,
  createLabelRule,
  createSeedRule,
  type Label,
  MiError,
  Random,
  range,
  readOptions,
  rule,
} from '@mi/core';
import { checkUnique } from '../data/study-data';

/** Options of {@link stimulusSchedule}. */
export interface ScheduleOptions {
  /** The subject's id, from which the order of the clips is derived. */
  subject?: Label;
  /** The number of presentations of each clip. The default is 2. */
  blocks?: number;
  /** The duration of the gray screen before each clip. The default is 2. */
  graySeconds?: number;
  /** The duration of each clip. The default is 4. */
  videoSeconds?: number;
  /** The number of trials between pauses. The default is 10. A pause also separates blocks. */
  pauseEvery?: number;
  /**
   * The duration of each pause. The default is 10. If subjects end pauses themselves, later onsets shift, and only
   * markers are reliable.
   */
  pauseSeconds?: number;
  seed?: number;
}

/** One screen of a session. */
export interface ScheduleStep {
  kind: 'gray' | 'video' | 'pause';
  /** The number of the block, from 1. */
  block: number;
  /** Planned seconds from the start of the session. */
  onset: number;
  duration: number;
  /** The event to record when the screen appears: the clip's id, `'gray'` or `'pause'`. */
  label: string;
  /** The same event as a trigger code: the clip's marker, or 0 for other screens. */
  marker: number;
}

const FUNCTION_NAME = 'stimulusSchedule';

/**
 * Plans the screens of one subject's session. Each block shows every clip once, in a seeded random order.
 *
 * @param clips Rows from `readStimuli`, or clip ids, whose markers are then their 1-based positions.
 * @returns The screens in order.
 * @throws `INVALID_INPUT` if ids are not unique, or are `'gray'` or `'pause'`.
 */
export function stimulusSchedule(
  clips: readonly (string | { id: string; marker: number })[],
  options?: ScheduleOptions,
): ScheduleStep[] {
  const {
    subject,
    blocks: blockCount,
    pauseEvery,
    seed,
    ...durations
  } = readOptions(FUNCTION_NAME, options, {
    subject: createLabelRule().default(0),
    blocks: rule.integer({ min: 1, max: 100 }).default(2),
    graySeconds: rule.number({ min: 0 }).default(2),
    videoSeconds: rule.number({ above: 0 }).default(4),
    pauseEvery: rule.integer({ min: 1 }).default(10),
    pauseSeconds: rule.number({ min: 0 }).default(10),
    seed: createSeedRule(),
  });
  const stimulusRule = rule.predicate<(typeof clips)[number]>(
    'a clip id, or an object with an id and an integer marker',
    (clip) =>
      typeof clip === 'string' ||
      (typeof Object(clip).id === 'string' && Number.isInteger(Object(clip).marker)),
  );
  const stimuli = rule
    .array(stimulusRule)
    .check(FUNCTION_NAME, 'clips', clips)
    .map((clip, index) => (typeof clip === 'string' ? { id: clip, marker: index + 1 } : clip));
  const ids = stimuli.map(({ id }) => id);
  checkUnique(FUNCTION_NAME, 'clip id', ids);
  const reservedId = ids.find((id) => id === 'gray' || id === 'pause');
  if (reservedId) {
    const message = `the clip id "${reservedId}" is reserved for the event of the ${reservedId} screen`;
    throw new MiError('INVALID_INPUT', FUNCTION_NAME, message);
  }

  const steps: ScheduleStep[] = [];
  let onset = 0;
  const addStep = (kind: ScheduleStep['kind'], block: number, label: string = kind, marker = 0) => {
    const duration = durations[`${kind}Seconds`];
    steps.push({ kind, block, onset, duration, label, marker });
    onset += duration;
  };
  for (let block = 1; block <= blockCount; block++) {
    const order = new Random(childSeed(seed, 'schedule', subject, block)).toShuffled(range(stimuli.length));
    for (const [trialIndex, clipIndex] of order.entries()) {
      if (trialIndex % pauseEvery === 0 && steps.length > 0) addStep('pause', block);
      addStep('gray', block);
      addStep('video', block, stimuli[clipIndex].id, stimuli[clipIndex].marker);
    }
  }
  return steps;
}
