import { unroll } from '../../program/shader';
import { type GemmFactor, getVectorSize } from './problem';

/** One factor's tile in the workgroup array `tiles`, in the factor's own memory order. Sizes are in 16-byte vectors. */
export interface StagedTile {
  isInnerContiguous: boolean;
  offset: number;
  rowStride: number;
  length: number;
  declarations: string;
  /** Statements that precede the loop over `inner`. */
  setup: string;
  /** Statements that load the tile at the WGSL expression `innerStart` into registers. */
  load(innerStart: string): string;
  /** Statements that store the registers to workgroup memory. */
  store: string;
}

interface StagingOptions {
  /** Prefix of the WGSL names. The tile starts at the outer index `<name>Start`. */
  name: 'left' | 'right';
  factor: GemmFactor;
  isHalf: boolean;
  outerCount: number;
  innerCount: number;
  threadCount: number;
  offset: number;
}

/**
 * Returns the row of workgroup memory that holds an outer index of an inner-contiguous float32 tile. Each thread
 * reads four consecutive outer indices, and this permutation puts the reads of adjacent threads into different banks.
 */
function interleaveRow(row: string, outerCount: number): string {
  return `((${row}) & 3) * ${outerCount / 4} + ((${row}) >> 2)`;
}

/** Generates the cooperative copy of one factor's tile from storage, through registers, to workgroup memory. */
export function stageTile({
  name,
  factor,
  isHalf,
  outerCount,
  innerCount,
  threadCount,
  offset,
}: StagingOptions): StagedTile {
  const vectorSize = getVectorSize(isHalf);
  const vectorType = isHalf ? 'vec4u' : 'vec4f';
  const isInnerContiguous = factor.contiguousIndex === 'inner';
  const [rowCount, rowLength] = isInnerContiguous
    ? [outerCount, innerCount / vectorSize]
    : [innerCount, outerCount / vectorSize];
  // An odd stride spreads a column over all banks.
  const rowStride = rowLength + (isHalf || isInnerContiguous ? 1 : 0);
  const rowsPerPass = threadCount / rowLength;
  const forEachPass = (generate: (pass: number, row: string) => string) =>
    unroll(Math.ceil(rowCount / rowsPerPass), (pass) => generate(pass, `${name}Row + ${pass * rowsPerPass}`));
  const guardRow = (statement: string) =>
    rowsPerPass > rowCount ? `if (${name}Row < ${rowCount}) { ${statement} }` : statement;
  const column = `${name}Vector * ${vectorSize}`;
  const getStoredRow = (row: string) => (isInnerContiguous && !isHalf ? interleaveRow(row, outerCount) : row);
  return {
    isInnerContiguous,
    offset,
    rowStride,
    length: rowCount * rowStride,
    declarations: `
      fn ${name}LocateOuter(index: i32, batch: Batch) -> vec4i { ${factor.locateOuter} }
      fn ${name}LocateInner(index: i32, batch: Batch) -> vec4i { ${factor.locateInner} }
      fn ${name}Load(location: vec4i, batch: Batch) -> ${vectorType} {
        var value = ${vectorType}();
        if (all(vec3u(location.yzw) < vec3u(${factor.bounds}))) { value = ${name}Data[location.x]; }
        return value;
      }`,
    setup: `
      let ${name}Row = divide(localIndex, ${rowLength});
      let ${name}Vector = modulo(localIndex, ${rowLength});
      ${forEachPass((pass) => `var ${name}Value${pass}: ${vectorType};`)}
      ${
        isInnerContiguous
          ? forEachPass(
              (pass, row) => `let ${name}Outer${pass} = ${name}LocateOuter(${name}Start + ${row}, batch);`,
            )
          : `let ${name}Outer = ${name}LocateOuter(${name}Start + ${column}, batch);`
      }`,
    load: (innerStart) =>
      guardRow(
        isInnerContiguous
          ? `{
              let inner = ${name}LocateInner(${innerStart} + ${column}, batch);
              ${forEachPass((pass) => `${name}Value${pass} = ${name}Load(${name}Outer${pass} + inner, batch);`)}
            }`
          : forEachPass(
              (pass, row) =>
                `${name}Value${pass} = ${name}Load(${name}Outer + ${name}LocateInner(${innerStart} + ${row}, batch), batch);`,
            ),
      ),
    store: guardRow(
      forEachPass(
        (pass, row) =>
          `tiles[${offset} + (${getStoredRow(row)}) * ${rowStride} + ${name}Vector] = ${name}Value${pass};`,
      ),
    ),
  };
}
