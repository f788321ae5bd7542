import { writeChain, writePanelMatrix } from '../generated/kernels';
import type { HmmWorkspace, Loadable } from '../kernels';
import { type Lattice, PANEL_WIDTH, type PanelStructure } from './lattice';

// As in assembly/forward.ts: a probability below this is stored as its logarithm.
const UNDERFLOW_THRESHOLD = 1e-100;

// With every transition at least this probable, no predicted probability is below that threshold.
const MIN_DENSE_PROBABILITY = 1e-90;

/** Converts an entry of a kernel's row, which is a probability or, if negative, its logarithm, to a probability. */
export function toProbability(entry: number): number {
  return entry < 0 ? Math.exp(entry) : entry;
}

/** Converts an entry of a kernel's row to a log-probability. */
export function toLogProbability(entry: number): number {
  return entry < 0 ? entry : Math.log(entry);
}

/** A {@link Lattice} with its probabilities, in the layout of assembly/chain.ts. It is immutable. */
export class PackedChain implements Loadable {
  /** The initial row, the incoming values, their logarithms and the outgoing values, each in whole panels. */
  readonly #values: Float64Array;
  readonly #incomingOffset: number;
  readonly #outgoingOffset: number;
  readonly #isDense: boolean;

  /**
   * @param nodeStart The initial probability of each node, [nodeCount].
   * @param matrix The row-major transition matrix, [stateCount, stateCount].
   */
  constructor(
    readonly lattice: Lattice,
    nodeStart: ArrayLike<number>,
    readonly matrix: Float64Array,
  ) {
    const { transitionIndices, incoming, outgoing, slotCount, rowLength } = lattice;
    const incomingOffset = PANEL_WIDTH * Math.ceil(rowLength / PANEL_WIDTH);
    const logOffset = incomingOffset + slotCount;
    const outgoingOffset = logOffset + slotCount;
    const values = new Float64Array(outgoingOffset + PANEL_WIDTH * outgoing.rowOffsets.length);
    for (let node = 0; node < rowLength; node++) {
      const probability = nodeStart[node] ?? 0;
      values[node] = probability < UNDERFLOW_THRESHOLD ? Math.log(probability) : probability;
    }
    let isDense = lattice.nodeCount === lattice.stateCount && transitionIndices.length === matrix.length;
    for (let node = 0; node < lattice.nodeCount; node++) isDense &&= values[node] > 0;
    values.fill(-Infinity, logOffset, outgoingOffset);
    for (let edge = 0; edge < incoming.edgeSlots.length; edge++) {
      const probability = edge < transitionIndices.length ? matrix[transitionIndices[edge]] : 1;
      isDense &&= probability >= MIN_DENSE_PROBABILITY;
      values[incomingOffset + incoming.edgeSlots[edge]] = probability;
      values[logOffset + incoming.edgeSlots[edge]] = Math.log(probability);
      values[outgoingOffset + outgoing.edgeSlots[edge]] = probability;
    }
    // The recursion on a dense chain expects no logarithm, not even in the padding.
    if (isDense) values.fill(0, lattice.nodeCount, rowLength);
    this.#values = values;
    this.#isDense = isDense;
    this.#incomingOffset = incomingOffset;
    this.#outgoingOffset = outgoingOffset;
  }

  /** Copies the chain into the workspace, and returns the address of its `Chain` struct. */
  load(workspace: HmmWorkspace): number {
    const { lattice } = this;
    const valuesAddress = workspace.copyF64(this.#values);
    const indicesAddress = workspace.copy(Int32Array, lattice.packedIndices);
    const getAddress = (view: Int32Array) => indicesAddress + view.byteOffset;
    const loadPanels = ({ panelStarts, rowOffsets }: PanelStructure, valueOffset: number) =>
      writePanelMatrix(workspace, {
        panelCount: panelStarts.length - 1,
        panelStarts: getAddress(panelStarts),
        rowOffsets: getAddress(rowOffsets),
        values: valuesAddress + 8 * valueOffset,
      });
    return writeChain(workspace, {
      stateCount: lattice.stateCount,
      nodeCount: lattice.nodeCount,
      rowLength: lattice.rowLength,
      edgeCount: lattice.edgeSources.length,
      variableEdgeCount: lattice.transitionIndices.length,
      slotCount: lattice.slotCount,
      isDense: this.#isDense,
      nodeStates: getAddress(lattice.nodeStates),
      start: valuesAddress,
      edgeSources: getAddress(lattice.edgeSources),
      edgeTargets: getAddress(lattice.edgeTargets),
      edgeSlots: getAddress(lattice.incoming.edgeSlots),
      edgesByTarget: getAddress(lattice.edgesByTarget),
      targetStarts: getAddress(lattice.targetStarts),
      incoming: loadPanels(lattice.incoming, this.#incomingOffset),
      incomingLogValues: valuesAddress + 8 * (this.#incomingOffset + lattice.slotCount),
      outgoing: loadPanels(lattice.outgoing, this.#outgoingOffset),
    });
  }
}
