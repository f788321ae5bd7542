import { join } from 'node:path';
import { rule } from '@mi/core';
import type { LslMarkerOutlet } from '@mi/io/node';
import type { MarkerRequest, SessionPlan, TrialReport, TrialResponse } from 'mi-collect/protocol';
import { printNote } from '../../shell/progress';
import type { Recorder } from './recorder';
import type { Routes } from './server';
import { type Session, saveSession, TIMING_RULES } from './session';

interface RouteContext {
  directory: string;
  session: Session;
  clipPaths: Map<string, string>;
  outlet: LslMarkerOutlet;
  recorder?: Recorder;
  onComplete(): void;
}

// The bundler writes the player next to the command's chunks.
const PLAYER_DIRECTORY = join(import.meta.dirname, 'collect');

const MARKER_RULE = rule.object({
  kind: rule.oneOf(['gray', 'video', 'pause', 'interrupted']),
  timestamp: rule.number(),
});
const REPORT_RULE = rule.object({ trialIndex: rule.integer(), ...TIMING_RULES });

/** Creates the server side of the player's protocol. */
export function createRoutes({
  directory,
  session,
  clipPaths,
  outlet,
  recorder,
  onComplete,
}: RouteContext): Routes {
  const { plannedTrials, completedTrials, settings } = session;

  /** Throws unless `trialIndex` is the next trial, which a second window with the same page would violate. */
  function getNextClip(trialIndex: number): string {
    if (trialIndex === completedTrials.length && trialIndex < plannedTrials.length)
      return plannedTrials[trialIndex].clip;
    throw new Error(
      `the page is at trial ${trialIndex + 1}, but ${completedTrials.length} trials are complete`,
    );
  }

  async function completeTrial({ trialIndex, ...timing }: TrialReport): Promise<TrialResponse> {
    const clip = getNextClip(trialIndex);
    if (recorder && !(await recorder.recordTrial(clip, timing.timestamp, timing.endTimestamp))) {
      outlet.push('interrupted');
      return { isAccepted: false };
    }
    completedTrials[trialIndex] = { ...timing, recording: recorder?.fileName };
    await saveSession(directory, session);
    printNote(
      `Trial ${trialIndex + 1} of ${plannedTrials.length}: ${clip}, ${timing.droppedFrameCount} dropped frames`,
    );
    // Deferred, so that the response is sent before the server closes.
    if (completedTrials.length === plannedTrials.length) setImmediate(onComplete);
    return { isAccepted: true };
  }

  return {
    'GET /': () => ({ path: join(PLAYER_DIRECTORY, 'index.html'), contentType: 'text/html' }),
    'GET /player.js': () => ({ path: join(PLAYER_DIRECTORY, 'player.js'), contentType: 'text/javascript' }),
    'GET /clock': () => ({ json: outlet.getClock() }),
    'GET /session': () => {
      const { graySeconds, cueSeconds } = settings;
      return {
        json: {
          trials: plannedTrials,
          graySeconds,
          cueSeconds,
          nextTrialIndex: completedTrials.length,
        } satisfies SessionPlan,
      };
    },
    'GET /clip': ({ query }) => ({
      path: clipPaths.get(getNextClip(Number(query.get('trial')))) as string,
      contentType: 'video/mp4',
    }),
    'POST /marker': ({ body }) => {
      const { kind, timestamp }: MarkerRequest = MARKER_RULE.check('POST /marker', 'body', body);
      outlet.push(kind === 'video' ? getNextClip(completedTrials.length) : kind, timestamp);
      return { json: null };
    },
    'POST /trial': async ({ body }) => ({
      json: await completeTrial(REPORT_RULE.check('POST /trial', 'body', body)),
    }),
  };
}
