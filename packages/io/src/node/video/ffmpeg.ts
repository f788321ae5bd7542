import { spawn } from 'node:child_process';
import { resolve } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { MiError } from '@mi/core';
import type { FileContext } from '../../file/context';

/** Self-contained formats. Playlists, which reference other files and URLs, are excluded. */
const ALLOWED_FORMATS = 'mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,nut,gif,ivf,yuv4mpegpipe';
const MAX_LOG_LENGTH = 2 ** 16;
/** The demuxers' messages about data that they skip. */
const CORRUPT_CONTAINER =
  /\[(warning|error)\] .*(Packet corrupt|Packet mismatch|PES packet size|EBML|exceeds containing|could not find sync)/i;
/** The messages about a frame that was decoded with errors. */
export const CORRUPT_FRAME = /\[info\] concealing \d|\[warning\] .*corrupt decoded frame/;
/** Concealment is logged at the level `info`. */
const LOG_ARGUMENTS = {
  ffmpeg: ['-v', 'repeat+level+info', '-hide_banner', '-nostats'],
  ffprobe: ['-v', 'level+warning'],
};

/** Returns `path` in a form that ffmpeg cannot mistake for an option or a URL. */
export function toFileArgument(path: string): string {
  return `file:${resolve(path)}`;
}

/** Returns the arguments that open `path` and prevent its contents from opening anything else. */
export function getInputArguments(path: string): string[] {
  return ['-protocol_whitelist', 'file', '-format_whitelist', ALLOWED_FORMATS, '-i', toFileArgument(path)];
}

export interface FfmpegProcess extends AsyncDisposable {
  input: Writable;
  output: Readable;
  /** What the process writes to `pipe:3`. */
  metadataOutput: Readable;
  log: Readable;
  /** Resolves on a successful exit, and otherwise rejects with the process's first error message. */
  exited: Promise<void>;
  /** What the process has logged so far. */
  diagnostics: { hasErrors: boolean; isContainerCorrupt: boolean; hasCorruptFrames: boolean };
}

function describeFailure(program: string, log: string, status: number | null): string {
  if (/not on whitelist/.test(log)) {
    return 'not a video file such as MP4, MOV, MKV, WebM or AVI; playlists and images are not supported';
  }
  if (/Unrecognized option 'fps_mode'/.test(log)) return 'ffmpeg 5.1 or later is required';
  return `${program} failed: ${/\[(?:error|fatal)\] (.*)/.exec(log)?.[1] ?? `exit status ${status}`}`;
}

/** Starts the system's ffmpeg or ffprobe, without a shell. Disposing the result kills the process. */
export function startProcess(
  context: FileContext,
  program: 'ffmpeg' | 'ffprobe',
  args: string[],
  signal?: AbortSignal,
): FfmpegProcess {
  signal?.throwIfAborted();
  const child = spawn(program, [...LOG_ARGUMENTS[program], ...args], {
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    signal,
    killSignal: 'SIGKILL',
  });
  const metadataOutput = child.stdio[3] as Readable;
  const diagnostics = { hasErrors: false, isContainerCorrupt: false, hasCorruptFrames: false };
  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    if (log.length < MAX_LOG_LENGTH) log += text;
    diagnostics.hasErrors ||= text.includes('[error]');
    diagnostics.isContainerCorrupt ||= CORRUPT_CONTAINER.test(text);
    diagnostics.hasCorruptFrames ||= CORRUPT_FRAME.test(text);
  });
  // If the process stops reading, its exit status reports the cause.
  child.stdin.on('error', () => {});

  const { promise: exited, resolve: resolveExit, reject: rejectExit } = Promise.withResolvers<void>();
  child.on('error', (cause) => {
    const message = `cannot start ${program}; install ffmpeg (apt install ffmpeg, brew install ffmpeg or winget install ffmpeg) and add it to PATH`;
    rejectExit(
      signal?.aborted ? signal.reason : new MiError('UNAVAILABLE', context.functionName, message, { cause }),
    );
  });
  child.on('close', (status) =>
    status === 0 ? resolveExit() : rejectExit(context.createError(describeFailure(program, log, status))),
  );
  const settled = exited.catch(() => {});
  return {
    input: child.stdin,
    output: child.stdout,
    metadataOutput,
    log: child.stderr,
    exited,
    diagnostics,
    async [Symbol.asyncDispose]() {
      if (child.pid !== undefined) child.kill('SIGKILL');
      child.stdout.destroy();
      metadataOutput.destroy();
      child.stderr.destroy();
      await settled;
    },
  };
}
