import { argMax, getShape, MiError, readOptions, rule } from '@mi/core';
import type { PackedChain } from '../chain/packed-chain';
import { isChunk } from '../frames/read-frames';
import { getParameterCache, type HmmWorkspace, type Loadable } from '../kernels';
import type { Evidence, EvidenceReader } from './evidence';
import { MAX_BUFFERED_FRAMES, RowBuffer } from './row-buffer';
import { allocateTrellis, createImpossibleFrameError, sumStateNodes } from './trellis';

/** The options of a model's `stream`. Each is at most 100,000 frames, and the time per push is proportional to it. */
export interface StreamOptions {
  /**
   * Restarts the chain `window` frames before each push, as if those frames were a whole sequence. Autoregressive lags
   * and missing inputs still use earlier frames. By default, all frames count.
   */
  window?: number;
  /** Also returns the state probabilities of the frame `lag` pushes ago, given the frames since. */
  lag?: number;
}

/** The result of pushing one frame. */
export interface StreamUpdate {
  /** The number of frames pushed so far. */
  frames: number;
  /** The log-likelihood of all those frames, or of the window. */
  logLikelihood: number;
  /** The most probable current state. */
  state: number;
  /** The probability of each current state. */
  probabilities: number[];
  /** With `lag`, once there are more frames than that: the smoothed result for the frame with the index `frame`. */
  smoothed?: { frame: number; state: number; probabilities: number[] };
}

const PUSH_FUNCTION_NAME = 'HmmStream.push';

/** The trellis of a stream's buffered frames. It stays in the parameter cache, so that a push allocates no memory there. */
class StreamTrellis implements Loadable {
  static readonly #instances = /* @__PURE__ */ new WeakMap<PackedChain, Map<number, StreamTrellis>>();
  /** The addresses from the latest `load`. */
  addresses!: ReturnType<typeof allocateTrellis>;
  previousRowAddress = 0;

  private constructor(
    readonly chain: PackedChain,
    readonly variableEdgeCount: number,
    readonly frameCount: number,
  ) {}

  /** Returns the trellis that all streams with this chain and `frameCount` share. */
  static getInstance(chain: PackedChain, variableEdgeCount: number, frameCount: number): StreamTrellis {
    const instances = StreamTrellis.#instances.get(chain) ?? new Map<number, StreamTrellis>();
    const trellis = instances.get(frameCount) ?? new StreamTrellis(chain, variableEdgeCount, frameCount);
    StreamTrellis.#instances.set(chain, instances.set(frameCount, trellis));
    return trellis;
  }

  load(workspace: HmmWorkspace): number {
    const { chain, variableEdgeCount, frameCount } = this;
    const { lattice } = chain;
    const tableAddresses = {
      logLikelihoods: workspace.allocateF64(frameCount * lattice.stateCount),
      edgeProbabilities: variableEdgeCount && workspace.allocateF64(frameCount * variableEdgeCount),
    };
    this.addresses = allocateTrellis(workspace, lattice, chain.load(workspace), tableAddresses, frameCount);
    this.previousRowAddress = workspace.allocateF64(lattice.rowLength);
    return this.addresses.trellis;
  }
}

/**
 * Causal inference in constant memory, from a model's `stream()`. The time per push is proportional to the window or the
 * lag. An invalid frame leaves the stream unchanged. An impossible one is not scored, but still serves as a lag or input.
 */
export class HmmStream<Frame, Sequence> {
  readonly #trellis: StreamTrellis;
  readonly #reader: EvidenceReader;
  readonly #hasWindow: boolean;
  readonly #lag: number | undefined;
  /** The evidence of the frames that each push processes again. */
  readonly #logLikelihoods: RowBuffer;
  readonly #edgeProbabilities: RowBuffer;
  /** The filtered row before the oldest of those frames, unless the chain starts there. */
  readonly #previousRow: RowBuffer;
  #previousLogLikelihood = 0;
  #frameCount = 0;

  /** @hidden */
  constructor(
    functionName: string,
    chain: PackedChain,
    variableEdgeCount: number,
    reader: EvidenceReader,
    options?: StreamOptions,
  ) {
    const { window, lag } = readOptions(functionName, options, {
      window: rule.integer({ min: 1, max: MAX_BUFFERED_FRAMES }).optional(),
      lag: rule.integer({ min: 0, max: MAX_BUFFERED_FRAMES }).optional(),
    });
    if (window !== undefined && lag !== undefined && lag >= window)
      throw new MiError('INVALID_OPTION', functionName, `lag must be below window (${window}), got ${lag}`);
    const capacity = window === undefined ? (lag ?? 0) : window - 1;
    this.#trellis = StreamTrellis.getInstance(chain, variableEdgeCount, capacity + 1);
    this.#reader = reader;
    this.#hasWindow = window !== undefined;
    this.#lag = lag;
    this.#logLikelihoods = new RowBuffer(capacity, chain.lattice.stateCount);
    this.#edgeProbabilities = new RowBuffer(capacity, variableEdgeCount);
    this.#previousRow = new RowBuffer(1, chain.lattice.rowLength);
  }

  /**
   * Processes one frame.
   *
   * @throws `SHAPE_MISMATCH`, `NON_FINITE`, or `INVALID_INPUT` for an invalid or impossible frame.
   */
  push(frame: Frame): StreamUpdate;
  /** Processes any number of frames, and returns the result after each. */
  push(frames: Sequence): StreamUpdate[];
  push(input: Frame | Sequence): StreamUpdate | StreamUpdate[] {
    const reader = this.#reader;
    if (!isChunk(input, reader.format))
      return this.#processFrame(reader.readFrame(PUSH_FUNCTION_NAME, input), 0);
    const [length] = getShape(input);
    if (length === 0) return [];
    const evidence = reader.readSequence(PUSH_FUNCTION_NAME, input);
    return Array.from({ length }, (_, frame) => this.#processFrame(evidence, frame));
  }

  /** Starts a new sequence. */
  reset(): void {
    this.#reader.reset();
    this.#logLikelihoods.rowCount = 0;
    this.#edgeProbabilities.rowCount = 0;
    this.#previousRow.rowCount = 0;
    this.#previousLogLikelihood = 0;
    this.#frameCount = 0;
  }

  #processFrame(evidence: Evidence, frame: number): StreamUpdate {
    const { lattice } = this.#trellis.chain;
    const { stateCount, rowLength } = lattice;
    const { rowCount: bufferedCount, capacity } = this.#logLikelihoods;
    const cache = getParameterCache();
    const { workspace } = cache;
    const trellisAddress = cache.getAddress(this.#trellis);
    const { addresses, previousRowAddress } = this.#trellis;
    const memory = workspace.heap.float64;
    this.#logLikelihoods.copyTo(memory, addresses.logLikelihoods, evidence.logLikelihoods, frame);
    this.#edgeProbabilities.copyTo(memory, addresses.edgeProbabilities, evidence.edgeProbabilities, frame);
    this.#previousRow.copyTo(memory, previousRowAddress);
    const logLikelihood = workspace.exports.runForwardPass(
      trellisAddress,
      bufferedCount + 1,
      this.#previousRow.rowCount && previousRowAddress,
      this.#previousLogLikelihood,
    );
    if (logLikelihood === -Infinity) throw createImpossibleFrameError(PUSH_FUNCTION_NAME, this.#frameCount);

    if (bufferedCount === capacity && !this.#hasWindow) {
      this.#previousRow.append(memory, addresses.filtered >>> 3);
      this.#previousLogLikelihood = memory[addresses.cumulativeLogLikelihoods >>> 3];
    }
    this.#logLikelihoods.append(evidence.logLikelihoods, frame * stateCount);
    this.#edgeProbabilities.append(evidence.edgeProbabilities, frame * this.#edgeProbabilities.rowLength);

    const frameCount = ++this.#frameCount;
    const probabilities = new Array<number>(stateCount);
    for (let state = 0; state < stateCount; state++)
      probabilities[state] = sumStateNodes(
        lattice,
        memory,
        (addresses.filtered >>> 3) + bufferedCount * rowLength,
        state,
      );
    const update: StreamUpdate = {
      frames: frameCount,
      logLikelihood,
      state: argMax(probabilities),
      probabilities,
    };
    const lag = this.#lag;
    if (lag !== undefined && frameCount > lag) {
      workspace.exports.runBackwardPass(trellisAddress, bufferedCount - lag, bufferedCount + 1, 1, 0);
      const offset = (addresses.logLikelihoods >>> 3) + (bufferedCount - lag) * stateCount;
      const smoothed = probabilities.map((_, state) => memory[offset + state]);
      update.smoothed = { frame: frameCount - 1 - lag, state: argMax(smoothed), probabilities: smoothed };
    }
    return update;
  }
}
