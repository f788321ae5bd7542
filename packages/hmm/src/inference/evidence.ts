import type { FrameHistory } from '../frames/frame-encoder';
import { type FrameFormat, readFrame, readSequence } from '../frames/read-frames';
import { type EvidenceJobFields, writeEvidenceJob } from '../generated/kernels';
import { getParameterCache, type HmmWorkspace, type Loadable } from '../kernels';
import type { HmmParameters } from '../models/parameters';

/** The per-frame inputs of the recursions for one sequence. */
export interface Evidence {
  /** ln P(frame | state), [frameCount, stateCount]. */
  logLikelihoods: Float64Array;
  /** If inputs drive the transitions, the probability of each allowed one into each frame, [frameCount, edgeCount]. */
  edgeProbabilities?: Float64Array;
}

/** Validates the consecutive frames of one sequence and converts them to {@link Evidence}. */
export interface EvidenceReader {
  readonly format: FrameFormat;
  /** The next call may overwrite the result. */
  readFrame(functionName: string, frame: unknown): Evidence;
  readSequence(functionName: string, sequence: unknown): Evidence;
  /** Starts a new sequence. */
  reset(): void;
}

const FRAMES_PER_BLOCK = 256;
// The kernel divides its work into groups of this many frames.
const FRAMES_PER_GROUP = 8;

/**
 * Computes the evidence of encoded frames in WebAssembly memory, on the workspace's threads.
 *
 * @param modelAddress The result of `parameters.load`.
 * @param framesAddress The address of the encoded frames.
 * @returns The addresses of both addresses. That of the edge probabilities is 0 if there are none.
 */
export function runEvidenceKernel(
  workspace: HmmWorkspace,
  parameters: HmmParameters,
  modelAddress: number,
  framesAddress: number,
  frameCount: number,
) {
  const job = createEvidenceJob(workspace, parameters, modelAddress, framesAddress, frameCount);
  workspace.kernels.parallel(
    workspace.exports.computeEvidence,
    Math.ceil(frameCount / FRAMES_PER_GROUP),
    writeEvidenceJob(workspace, job),
  );
  return job;
}

function createEvidenceJob(
  workspace: HmmWorkspace,
  { variableEdgeCount, transitions }: HmmParameters,
  modelAddress: number,
  framesAddress: number,
  frameCount: number,
): EvidenceJobFields {
  const scratchStride = workspace.exports.getEvidenceScratchBytes(modelAddress);
  return {
    model: modelAddress,
    frames: framesAddress,
    frameCount,
    logLikelihoods: workspace.allocateF64(frameCount * transitions.stateCount),
    edgeProbabilities: variableEdgeCount && workspace.allocateF64(frameCount * variableEdgeCount),
    scratch: workspace.allocate(workspace.kernels.threads * scratchStride),
    scratchStride,
  };
}

/** A model's job for one frame. It stays in the parameter cache, so that a push allocates nothing for it. */
class FrameJob implements Loadable {
  static readonly #instances = /* @__PURE__ */ new WeakMap<HmmParameters, FrameJob>();
  /** The addresses from the latest `load`. */
  addresses = { frames: 0, logLikelihoods: 0, edgeProbabilities: 0 };

  private constructor(readonly parameters: HmmParameters) {}

  /** Returns the job that all streams of a model share. */
  static getInstance(parameters: HmmParameters): FrameJob {
    const job = FrameJob.#instances.get(parameters) ?? new FrameJob(parameters);
    FrameJob.#instances.set(parameters, job);
    return job;
  }

  load(workspace: HmmWorkspace): number {
    const { parameters } = this;
    const job = createEvidenceJob(
      workspace,
      parameters,
      parameters.load(workspace),
      workspace.allocateF64(parameters.encoder.rowLength),
      1,
    );
    this.addresses = job;
    return writeEvidenceJob(workspace, job);
  }
}

function allocateEvidence({ transitions, variableEdgeCount }: HmmParameters, frameCount: number): Evidence {
  return {
    logLikelihoods: new Float64Array(frameCount * transitions.stateCount),
    edgeProbabilities: variableEdgeCount > 0 ? new Float64Array(frameCount * variableEdgeCount) : undefined,
  };
}

/**
 * Computes the evidence of encoded frames.
 *
 * @param hasLabels Whether each of `rows` ends with a state label.
 */
export function computeEvidence(parameters: HmmParameters, rows: Float64Array, hasLabels = false): Evidence {
  const { variableEdgeCount, transitions, encoder } = parameters;
  const { stateCount } = transitions;
  const rowLength = encoder.rowLength + Number(hasLabels);
  const frameCount = rows.length / rowLength;
  const evidence = allocateEvidence(parameters, frameCount);
  const cache = getParameterCache();
  const { workspace } = cache;
  const cachedModelAddress = cache.getAddress(parameters);
  const modelAddress = hasLabels ? parameters.load(workspace, true) : cachedModelAddress;
  const mark = workspace.getMark();
  for (let firstFrame = 0; firstFrame < frameCount; firstFrame += FRAMES_PER_BLOCK) {
    const blockLength = Math.min(FRAMES_PER_BLOCK, frameCount - firstFrame);
    const framesAddress = workspace.copyF64(
      rows.subarray(firstFrame * rowLength, (firstFrame + blockLength) * rowLength),
    );
    const addresses = runEvidenceKernel(workspace, parameters, modelAddress, framesAddress, blockLength);
    evidence.logLikelihoods.set(
      workspace.viewF64(addresses.logLikelihoods, blockLength * stateCount),
      firstFrame * stateCount,
    );
    evidence.edgeProbabilities?.set(
      workspace.viewF64(addresses.edgeProbabilities, blockLength * variableEdgeCount),
      firstFrame * variableEdgeCount,
    );
    workspace.releaseTo(mark);
  }
  return evidence;
}

/** The {@link EvidenceReader} of a model. */
export class ModelEvidenceReader implements EvidenceReader {
  readonly #parameters: HmmParameters;
  readonly #frameJob: FrameJob;
  readonly #frame: Float64Array;
  readonly #frameEvidence: Evidence;
  #history: FrameHistory;

  constructor(
    parameters: HmmParameters,
    readonly format: FrameFormat,
  ) {
    this.#parameters = parameters;
    this.#frameJob = FrameJob.getInstance(parameters);
    this.#frame = new Float64Array(parameters.encoder.columnCount);
    this.#frameEvidence = allocateEvidence(parameters, 1);
    this.#history = parameters.encoder.createHistory();
  }

  readFrame(functionName: string, frame: unknown): Evidence {
    const { encoder } = this.#parameters;
    const values = this.#frame;
    readFrame(functionName, frame, this.format, values);
    const cache = getParameterCache();
    const jobAddress = cache.getAddress(this.#frameJob);
    const addresses = this.#frameJob.addresses;
    const memory = cache.workspace.heap.float64;
    if (encoder.isIdentity) {
      for (let column = 0; column < values.length; column++)
        memory[(addresses.frames >>> 3) + column] = values[column];
    } else {
      encoder.writeRow(values, 0, this.#history, memory, addresses.frames >>> 3);
      encoder.advanceHistory(values, 0, this.#history);
    }
    cache.workspace.exports.computeEvidence(0, 1, 0, jobAddress);
    const { logLikelihoods, edgeProbabilities } = this.#frameEvidence;
    for (let state = 0; state < logLikelihoods.length; state++)
      logLikelihoods[state] = memory[(addresses.logLikelihoods >>> 3) + state];
    for (let edge = 0; edgeProbabilities && edge < edgeProbabilities.length; edge++)
      edgeProbabilities[edge] = memory[(addresses.edgeProbabilities >>> 3) + edge];
    return this.#frameEvidence;
  }

  readSequence(functionName: string, sequence: unknown): Evidence {
    const { data } = readSequence(functionName, 'sequence', sequence, this.format);
    return computeEvidence(this.#parameters, this.#parameters.encoder.encodeFrames(data, this.#history));
  }

  reset(): void {
    this.#history = this.#parameters.encoder.createHistory();
  }

  /** Returns the encoded row that `frame` would have if it were read next. */
  peekRow(frame: Float64Array): Float64Array {
    const { encoder } = this.#parameters;
    const row = new Float64Array(encoder.rowLength);
    encoder.writeRow(frame, 0, this.#history, row, 0);
    return row;
  }
}
