import { sum } from '@mi/core';

/** The structure of a matrix in the format of assembly/panel-matrix.ts. */
export interface PanelStructure {
  panelStarts: Int32Array;
  rowOffsets: Int32Array;
  /** The index of each edge in the matrix's values. */
  edgeSlots: Int32Array;
}

/** The number of columns per panel. */
export const PANEL_WIDTH = 8;

/** Sorts `items` stably by `keys[item]`. Returns them and the first index of each key, then the item count. */
function sortByKey(items: Int32Array, keys: Int32Array, keyCount: number) {
  const starts = new Int32Array(keyCount + 1);
  for (let index = 0; index < items.length; index++) starts[keys[items[index]] + 1]++;
  for (let key = 0; key < keyCount; key++) starts[key + 1] += starts[key];
  const nextIndices = starts.slice();
  const sorted = new Int32Array(items.length);
  for (let index = 0; index < items.length; index++) sorted[nextIndices[keys[items[index]]]++] = items[index];
  return { sorted, starts };
}

/** Lays out the matrix with an entry at `edgeRows[edge]`, `edgeColumns[edge]` for each of `edgesByRow`. */
function createPanelStructure(
  edgesByRow: Int32Array,
  edgeRows: Int32Array,
  edgeColumns: Int32Array,
  columnCount: number,
): PanelStructure {
  const panelCount = Math.ceil(columnCount / PANEL_WIDTH);
  const edgePanels = edgeColumns.map((column) => column / PANEL_WIDTH);
  const { sorted, starts } = sortByKey(edgesByRow, edgePanels, panelCount);
  const panelStarts = new Int32Array(panelCount + 1);
  const edgeSlots = new Int32Array(sorted.length);
  const rowOffsets: number[] = [];
  for (let panel = 0; panel < panelCount; panel++) {
    for (let index = starts[panel], row = -1; index < starts[panel + 1]; index++) {
      const edge = sorted[index];
      if (edgeRows[edge] !== row) rowOffsets.push(Float64Array.BYTES_PER_ELEMENT * edgeRows[edge]);
      row = edgeRows[edge];
      edgeSlots[edge] = PANEL_WIDTH * (rowOffsets.length - 1) + (edgeColumns[edge] % PANEL_WIDTH);
    }
    if (rowOffsets.length % 2 === 1) rowOffsets.push(0);
    panelStarts[panel + 1] = rowOffsets.length;
  }
  return { panelStarts, rowOffsets: Int32Array.from(rowOffsets), edgeSlots };
}

/**
 * The graph on which the recursions run, without its probabilities. A state with a minimum duration of d frames is a
 * path of d nodes. Transitions leave from its last node and enter its first, and a self-transition loops on its last.
 * The leading edges are these transitions, and the rest join the nodes of a state.
 */
export class Lattice {
  readonly stateCount: number;
  readonly nodeCount: number;
  /** The node count rounded up to an even number. */
  readonly rowLength: number;
  /** The first node of each state, then the node count. */
  readonly firstNodes: number[] = [0];
  /** The state of each node, [rowLength]. */
  readonly nodeStates: Int32Array;
  readonly edgeSources: Int32Array;
  readonly edgeTargets: Int32Array;
  /** The edges sorted by target, then by source. */
  readonly edgesByTarget: Int32Array;
  /** The first entry of each node in `edgesByTarget`, then the edge count. */
  readonly targetStarts: Int32Array;
  readonly incoming: PanelStructure;
  readonly outgoing: PanelStructure;
  /** The concatenation of the index arrays that the kernels read, so that one copy loads them. Each is a view of it. */
  readonly packedIndices: Int32Array;

  /**
   * @param minDurations The number of nodes of each state.
   * @param transitionIndices The allowed transitions, as ascending indices into the row-major transition matrix.
   * @param isReversed Reverses every edge.
   */
  constructor(
    readonly minDurations: readonly number[],
    readonly transitionIndices: Int32Array,
    isReversed = false,
  ) {
    const { firstNodes } = this;
    const stateCount = minDurations.length;
    for (const [state, duration] of minDurations.entries()) firstNodes.push(firstNodes[state] + duration);
    this.stateCount = stateCount;
    this.nodeCount = firstNodes[stateCount];
    this.rowLength = this.nodeCount + (this.nodeCount % 2);
    const nodeStates = new Int32Array(this.rowLength);

    const edgeCount = transitionIndices.length + this.nodeCount - stateCount;
    const [sources, targets] = [new Int32Array(edgeCount), new Int32Array(edgeCount)];
    for (let edge = 0; edge < transitionIndices.length; edge++) {
      const from = Math.floor(transitionIndices[edge] / stateCount);
      const to = transitionIndices[edge] % stateCount;
      sources[edge] = firstNodes[from + 1] - 1;
      targets[edge] = to === from ? sources[edge] : firstNodes[to];
    }
    for (let state = 0, edge = transitionIndices.length; state < stateCount; state++) {
      nodeStates.fill(state, firstNodes[state], firstNodes[state + 1]);
      for (let node = firstNodes[state] + 1; node < firstNodes[state + 1]; node++, edge++) {
        sources[edge] = node - 1;
        targets[edge] = node;
      }
    }
    const [edgeSources, edgeTargets] = isReversed ? [targets, sources] : [sources, targets];

    const edgesBySource = sortByKey(
      sources.map((_, edge) => edge),
      edgeSources,
      this.rowLength,
    ).sorted;
    const { sorted: edgesByTarget, starts: targetStarts } = sortByKey(
      edgesBySource,
      edgeTargets,
      this.rowLength,
    );
    const incoming = createPanelStructure(edgesBySource, edgeSources, edgeTargets, this.rowLength);
    const outgoing = createPanelStructure(edgesByTarget, edgeTargets, edgeSources, this.rowLength);

    const arrays = [
      nodeStates,
      edgeSources,
      edgeTargets,
      edgesByTarget,
      targetStarts,
      ...Object.values(incoming),
      outgoing.panelStarts,
      outgoing.rowOffsets,
    ];
    this.packedIndices = new Int32Array(sum(arrays.map(({ length }) => length)));
    let packedCount = 0;
    const packArray = (array: Int32Array) => {
      this.packedIndices.set(array, packedCount);
      packedCount += array.length;
      return this.packedIndices.subarray(packedCount - array.length, packedCount);
    };
    this.nodeStates = packArray(nodeStates);
    this.edgeSources = packArray(edgeSources);
    this.edgeTargets = packArray(edgeTargets);
    this.edgesByTarget = packArray(edgesByTarget);
    this.targetStarts = packArray(targetStarts);
    this.incoming = {
      panelStarts: packArray(incoming.panelStarts),
      rowOffsets: packArray(incoming.rowOffsets),
      edgeSlots: packArray(incoming.edgeSlots),
    };
    this.outgoing = {
      ...outgoing,
      panelStarts: packArray(outgoing.panelStarts),
      rowOffsets: packArray(outgoing.rowOffsets),
    };
  }

  /** Returns the lattice of the nonzero entries of a row-major transition matrix. */
  static fromMatrix(matrix: Float64Array, minDurations: readonly number[]): Lattice {
    const transitionIndices: number[] = [];
    for (let index = 0; index < matrix.length; index++) if (matrix[index] > 0) transitionIndices.push(index);
    return new Lattice(minDurations, Int32Array.from(transitionIndices));
  }

  /** The number of values in the kernels' edge counts. */
  get slotCount(): number {
    return PANEL_WIDTH * this.incoming.rowOffsets.length;
  }

  /** Converts the kernels' edge counts to transition counts, [stateCount, stateCount]. */
  toTransitionCounts(edgeCounts: Float64Array): Float64Array {
    const { transitionIndices, stateCount } = this;
    const { edgeSlots } = this.incoming;
    const counts = new Float64Array(stateCount ** 2);
    for (let edge = 0; edge < transitionIndices.length; edge++)
      counts[transitionIndices[edge]] = edgeCounts[edgeSlots[edge]];
    return counts;
  }
}
