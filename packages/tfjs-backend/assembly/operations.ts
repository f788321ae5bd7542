// Operation codes and layout constants. Both the kernels and src/ import this file.

/** The rows per step in the cache of a recurrent layer, which cells.ts describes. */
export const RECURRENCE_CACHE_ROW_COUNT = 6;

/** The operations of `applyUnary`. */
export enum UnaryOperation {
  Abs,
  Ceil,
  Clip,
  Elu,
  Erf,
  Exp,
  Floor,
  LeakyRelu,
  Log,
  Reciprocal,
  /** Clips between 0 and an upper bound, and never returns -0. */
  Relu,
  Rsqrt,
  Scale,
  Sigmoid,
  Sqrt,
  Square,
  Step,
  Tanh,
}

/** The operations of `applyBinary`, on the operands a and b. */
export enum BinaryOperation {
  Add,
  Subtract,
  Multiply,
  Divide,
  /** a where b is positive, and 0 elsewhere. */
  WherePositive,
  /** a where b is 0, and 0 elsewhere. */
  WhereZero,
  /** Bitwise or, which merges two masked arrays and preserves -0. */
  Or,
  Maximum,
  Minimum,
  SquaredDifference,
  Prelu,
  /** Backpropagates the gradient a through an ELU whose output was b. */
  EluGradient,
  Equal,
  NotEqual,
  Greater,
  GreaterEqual,
}

/** The operations of `reduceSlabs` and `reduceRow`. */
export enum Reduction {
  Sum,
  Max,
  Min,
  /** A maximum that may ignore NaN. */
  PseudoMax,
}
