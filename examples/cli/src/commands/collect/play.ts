import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { MiError, sum } from '@mi/core';
import { createLslMarkerOutlet } from '@mi/io/node';
import { readStimuli } from '@mi/study/node';
import type { CommandResult } from '../../shell/command';
import { openOutput } from '../../shell/output';
import { printNote } from '../../shell/progress';
import { updateManifest } from './manifest';
import { startRecorder } from './recorder';
import { createRoutes } from './routes';
import { type Routes, startServer } from './server';
import { getSessionDirectory, openSession, type Session, type SessionSettings } from './session';

interface ConnectionFlags {
  stream?: string;
  unit?: string;
  record: boolean;
  port: number;
}

type PlayFlags = ConnectionFlags & Partial<SessionSettings> & { subject: string; json?: boolean };

const MARKER_STREAM_NAME = 'mi-collect';

/** Serves the player until the last trial is complete or the process is asked to stop. */
async function playSession(
  directory: string,
  session: Session,
  clipPaths: Map<string, string>,
  { stream, unit, record, port }: ConnectionFlags,
): Promise<void> {
  await using resources = new AsyncDisposableStack();
  // The port is opened first, so that a second instance fails before it writes a file.
  const routes: Routes = {};
  const { url } = resources.use(await startServer(port, routes));
  const outlet = resources.use(await createLslMarkerOutlet(MARKER_STREAM_NAME));
  const sessionDirectory = join(directory, getSessionDirectory(session.subject));
  const recorder = record
    ? resources.use(await startRecorder(sessionDirectory, { stream, unit }))
    : undefined;

  const { promise: stopRequest, resolve: requestStop } = Promise.withResolvers<void>();
  Object.assign(
    routes,
    createRoutes({ directory, session, clipPaths, outlet, recorder, onComplete: requestStop }),
  );
  for (const signalName of ['SIGINT', 'SIGTERM']) {
    process.once(signalName, requestStop);
    resources.defer(() => void process.off(signalName, requestStop));
  }
  if (recorder)
    printNote(`Recording ${recorder.description} to ${join(sessionDirectory, recorder.fileName)}`);
  printNote(
    `Open ${url} on the subject's screen. Ctrl+C stops the session, and the same command resumes it.`,
  );
  await Promise.race([stopRequest, recorder?.completion ?? stopRequest]);
}

/** Runs `mi collect play`. */
export async function runCommand(directory: string, flags: PlayFlags): Promise<CommandResult> {
  const { subject, stream, unit, record, port, json: _json, ...settings } = flags;
  const stimuli = await readStimuli(directory);
  openOutput({ out: directory }, []);
  const session = await openSession(directory, subject, stimuli, settings);
  const { plannedTrials, completedTrials } = session;
  const clipPaths = new Map(stimuli.map(({ id, file }) => [id, resolve(directory, file)]));
  const trialWithoutVideo = plannedTrials.find(({ clip }) => !existsSync(clipPaths.get(clip) ?? ''));
  if (trialWithoutVideo)
    throw new MiError(
      'INVALID_FILE',
      directory,
      `the video of clip ${JSON.stringify(trialWithoutVideo.clip)} is missing`,
    );

  let manifestPath: string | undefined;
  try {
    if (completedTrials.length < plannedTrials.length)
      await playSession(directory, session, clipPaths, { stream, unit, record, port });
  } finally {
    manifestPath = await updateManifest(directory, session);
  }
  const droppedFrames = sum(completedTrials.map(({ droppedFrameCount }) => droppedFrameCount));
  return {
    json: {
      subject,
      completedTrials: completedTrials.length,
      plannedTrials: plannedTrials.length,
      droppedFrames,
      manifest: manifestPath,
    },
    lines: [
      `${subject}: ${completedTrials.length} of ${plannedTrials.length} trials are complete, with ${droppedFrames} dropped frames.`,
      ...(manifestPath ? [`Manifest: ${manifestPath}`] : []),
    ],
  };
}
