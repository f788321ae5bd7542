import { type Array1d, type Array2d, type Array3d, type Checked, rule, toNdArray, toNested } from '@mi/core';
import { readArrayOfShape } from '@mi/gmm/em';
import { type MarkovChain, Transitions } from '../chain/transitions';
import { EMISSION_KINDS, type Emissions } from '../emissions/emissions';
import {
  type ColumnRoles,
  createInputColumnsRule,
  FrameEncoder,
  getInputColumns,
} from '../frames/frame-encoder';
import { writeModel } from '../generated/kernels';
import type { HmmWorkspace, Loadable } from '../kernels';

/** The parameters that every model has, whatever it emits. */
export interface ChainParameters extends MarkovChain, Pick<ColumnRoles, 'transitionInputs'> {
  /**
   * [states, states, transitionInputs.length]; 0 by default. The probability of a transition is proportional to its
   * entry in `transitions` times the exponential of these coefficients times the centered inputs.
   */
  transitionCoefficients?: Array3d;
  /** Per column of a frame, the value that is subtracted where it is an input or a lag. The default is 0. */
  columnCenters?: Array1d;
}

/** The JSON form of {@link ChainParameters}. Fields with their default value are omitted. */
export interface SavedChain {
  start: number[];
  transitions: number[][];
  minDurations?: number[];
  transitionInputs?: number[];
  transitionCoefficients?: number[][][];
  columnCenters?: number[];
}

// The forward recursion's exponential and normalization cost about as much per node as this many multiply-adds.
const COST_PER_NODE = 10;
const COST_PER_SOFTMAX_TERM = 20;

/** Returns the approximate number of multiply-adds per frame of the forward recursion. */
export function estimateRecursionCost({ lattice, inputCount }: Transitions): number {
  const costPerEdge = inputCount > 0 ? COST_PER_SOFTMAX_TERM + inputCount : 1;
  return (
    costPerEdge * lattice.transitionIndices.length + COST_PER_NODE * (lattice.nodeCount - lattice.stateCount)
  );
}

/** λ = (π, A, B): a transition part, an emission part, and the encoding of the frames that they read. */
export class HmmParameters<Part extends Emissions = Emissions> implements Loadable {
  readonly costPerFrame: number;

  constructor(
    readonly transitions: Transitions,
    readonly emissions: Part,
    readonly encoder: FrameEncoder,
  ) {
    this.costPerFrame = emissions.costPerFrame + estimateRecursionCost(transitions);
  }

  /** The number of per-frame edge probabilities, which is 0 unless inputs drive the transitions. */
  get variableEdgeCount(): number {
    return this.transitions.inputCount > 0 ? this.transitions.lattice.transitionIndices.length : 0;
  }

  /**
   * Copies the parameters into the workspace, and returns the address of their `Model` struct.
   *
   * @param hasLabels Whether each row ends with a state label.
   */
  load(workspace: HmmWorkspace, hasLabels = false): number {
    const { transitions, emissions, encoder } = this;
    return writeModel(workspace, {
      chain: transitions.chain.load(workspace),
      emissionKind: EMISSION_KINDS[emissions.kind],
      emissions: emissions.load(workspace),
      featureCount: encoder.featureCount,
      transitionInputCount: transitions.inputCount,
      edgeCoefficients: workspace.copyF64(transitions.edgeCoefficients),
      hasLabels,
      frameStride: 8 * (encoder.rowLength + Number(hasLabels)),
    });
  }

  /** Returns everything but the emissions as plain JSON. */
  serializeChain(): SavedChain {
    const { start, matrix, coefficients, lattice, stateCount, inputCount } = this.transitions;
    const { transitionInputs, columnCenters, isIdentity } = this.encoder;
    return {
      start: [...start.values],
      transitions: toNested(matrix.toNdArray()),
      ...(lattice.nodeCount > stateCount && { minDurations: [...lattice.minDurations] }),
      ...(inputCount > 0 && {
        transitionInputs: [...transitionInputs],
        transitionCoefficients: toNested<number[][][]>(
          toNdArray(coefficients, [stateCount, stateCount, inputCount]),
        ),
      }),
      ...(!isIdentity && { columnCenters: [...columnCenters] }),
    };
  }
}

/** Returns the rules of {@link ChainParameters}. */
export function createChainRules() {
  return {
    start: rule.required<Array1d>(),
    transitions: rule.required<Array2d>(),
    minDurations: rule.required<number | readonly number[]>().optional(),
    transitionInputs: createInputColumnsRule(),
    transitionCoefficients: rule.required<Array3d>().optional(),
    columnCenters: rule.required<Array1d>().optional(),
  };
}

/**
 * Validates {@link ChainParameters}.
 *
 * @param observedCount The number of columns that the emissions model.
 */
export function readChainParameters(
  functionName: string,
  fields: Checked<ReturnType<typeof createChainRules>> & ColumnRoles,
  observedCount: number,
): { transitions: Transitions; encoder: FrameEncoder } {
  const columnCount = observedCount + getInputColumns(fields).length;
  const columnCenters =
    fields.columnCenters &&
    readArrayOfShape(functionName, 'columnCenters', fields.columnCenters, [columnCount]);
  return {
    transitions: Transitions.read(functionName, fields, fields.transitionInputs?.length),
    encoder: new FrameEncoder(functionName, columnCount, fields, columnCenters),
  };
}
