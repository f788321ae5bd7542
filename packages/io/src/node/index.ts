/** @module @mi/io/node */

export { openEeg, readEeg, type WriteEegOptions, writeEeg } from './eeg';
export { readTable, readText } from './files';
export { type FindLogFilesOptions, findLogFiles } from './find-logs';
export {
  type ReadDriveLogOptions,
  type ReadSignalLogOptions,
  readDriveLog,
  readSignalLog,
  streamDriveLog,
  streamSignalLog,
} from './logs';
export { type LslChunk, type LslInlet, type LslInletOptions, openLslInlet } from './lsl/inlet';
export { createLslMarkerOutlet, type LslMarkerOutlet } from './lsl/marker-outlet';
export { XdfRecorder } from './lsl/xdf-recorder';
export { type ClipOptions, readClip, readClips, streamClips } from './video/clips';
export type { VideoFrame } from './video/decode';
export { type FrameOptions, readFrames } from './video/frames';
export type { FrameSize, PictureOptions, VideoSpan } from './video/options';
export { probeVideo, type VideoInfo } from './video/probe';
export { type CutOptions, cutClip, type WriteVideoOptions, writeVideo } from './video/write';
