/** @module @mi/study/node */

export { type CutClipsOptions, cutClips, readStimuli, type Stimulus } from './cut-clips';
export { folderStore, type PruneOptions, type PruneReport, pruneStore } from './directory-store';
export { type Manifest, type ManifestOptions, readManifest } from './manifest/read';
export { type Intentions, type PredictVideoOptions, predictVideo } from './predict-video';
export { type ConnectedQueue, type ConnectQueueOptions, connectQueue } from './queue/client';
export type { QueueOptions } from './queue/protocol';
export { runWorker, type WorkerEvent, type WorkerOptions } from './queue/worker';
