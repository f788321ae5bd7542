// A subject's session is saved after every trial, so that it resumes after a crash.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Checked, MiError, readOptions, readSaved, rule } from '@mi/core';
import { readJson, writeFileAtomic } from '@mi/core/node';
import { stimulusSchedule } from '@mi/study';
import type { Stimulus } from '@mi/study/node';

const FUNCTION_NAME = 'mi collect';
const ENVELOPE = { format: '@mi/cli/collect-session', version: 1 };

const SETTINGS_RULES = {
  blocks: rule.integer({ min: 1, max: 100 }).default(2),
  graySeconds: rule.number({ min: 0, max: 600 }).default(2),
  // The manifest skips the first second of each trial by default, which must cover the cue.
  cueSeconds: rule.number({ min: 0, max: 1 }).default(0.5),
  pauseEvery: rule.integer({ min: 1 }).default(10),
  displayLatency: rule.number({ min: 0, max: 1 }).default(0),
  seed: rule.integer({ min: 0 }).default(1),
};

/** The timing that the player reports for a trial. */
export const TIMING_RULES = {
  timestamp: rule.number(),
  endTimestamp: rule.number(),
  droppedFrameCount: rule.integer({ min: 0 }),
  maxFrameDelaySeconds: rule.number({ min: 0 }),
};

const SESSION_RULES = {
  subject: rule.string(),
  settings: rule.object(SETTINGS_RULES),
  plannedTrials: rule.array(
    rule.object({
      clip: rule.string(),
      cue: rule.string(),
      block: rule.integer({ min: 1 }),
      followsPause: rule.boolean(),
    }),
  ),
  /** The trials with indices 0, 1, ..., each with the name of the file that recorded it. */
  completedTrials: rule.array(rule.object({ ...TIMING_RULES, recording: rule.string().optional() })),
};

export type SessionSettings = Checked<typeof SETTINGS_RULES>;
export type Session = Checked<typeof SESSION_RULES>;

/** Returns the directory of a subject's files, relative to the stimulus directory. */
export function getSessionDirectory(subject: string): string {
  if (/^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u.test(subject)) return `sessions/${subject}`;
  const message = `must contain only letters, digits, "-" and "_", and start with a letter or digit, got ${JSON.stringify(subject)}`;
  throw new MiError('INVALID_OPTION', '--subject', message);
}

function getSessionPath(directory: string, subject: string): string {
  return join(directory, getSessionDirectory(subject), 'session.json');
}

function createSession(subject: string, stimuli: Stimulus[], flags: Partial<SessionSettings>): Session {
  const settings = readOptions(FUNCTION_NAME, flags, SETTINGS_RULES);
  const { blocks, pauseEvery, seed } = settings;
  const labelById = new Map(stimuli.map(({ id, label }) => [id, label]));
  const plannedTrials = stimulusSchedule(stimuli, { subject, blocks, pauseEvery, seed }).flatMap(
    ({ kind, label, block }, index, steps) =>
      kind === 'video'
        ? {
            clip: label,
            cue: labelById.get(label) ?? '',
            block,
            followsPause: steps[index - 2]?.kind === 'pause',
          }
        : [],
  );
  return { subject, settings, plannedTrials, completedTrials: [] };
}

/**
 * Reads a subject's saved session, or plans a new one.
 *
 * @throws `INVALID_OPTION` if a flag differs from the saved session's setting.
 */
export async function openSession(
  directory: string,
  subject: string,
  stimuli: Stimulus[],
  flags: Partial<SessionSettings>,
): Promise<Session> {
  const path = getSessionPath(directory, subject);
  if (!existsSync(path)) return createSession(subject, stimuli, flags);
  const session = readSaved(
    path,
    await readJson(FUNCTION_NAME, path),
    ENVELOPE,
    SESSION_RULES,
    (fields) => fields,
  );
  for (const [name, savedValue] of Object.entries(session.settings)) {
    const value = flags[name as keyof SessionSettings] ?? savedValue;
    if (value === savedValue) continue;
    throw new MiError(
      'INVALID_OPTION',
      FUNCTION_NAME,
      `${name} (${value}) conflicts with ${savedValue} in the session being resumed, ${path}`,
    );
  }
  return session;
}

/** Saves `session` atomically under the stimulus `directory`. */
export function saveSession(directory: string, session: Session): Promise<void> {
  return writeFileAtomic(
    getSessionPath(directory, session.subject),
    JSON.stringify({ ...ENVELOPE, ...session }, null, 2),
  );
}
