// SwiftShader has no subgroup matrices. This rewrites the shaders that use them into plain WGSL with the same meaning.

const EMULATION = `
  struct FactorMatrix { offset: u32, stride: u32, isRowMajor: bool }
  alias ResultMatrix = array<vec4f, 2>;
  var<private> emulatedLane: u32;

  fn loadElement(matrix: FactorMatrix, row: u32, column: u32) -> f32 {
    let minor = select(row, column, matrix.isRowMajor);
    let vector = tiles[matrix.offset + select(column, row, matrix.isRowMajor) * matrix.stride + minor / 8];
    return unpack2x16float(vector[(minor / 2) % 4])[minor % 2];
  }
  // Each of 32 lanes holds half a row of the 16 x 16 result.
  fn multiplyAccumulate(left: FactorMatrix, right: FactorMatrix, initial: ResultMatrix) -> ResultMatrix {
    var result = initial;
    for (var index = 0u; index < 8 * 16; index++) {
      let column = index / 16;
      result[column / 4][column % 4] +=
        loadElement(left, emulatedLane / 2, index % 16) * loadElement(right, index % 16, emulatedLane % 2 * 8 + column);
    }
    return result;
  }
  fn storeMatrix(offset: u32, matrix: ResultMatrix, stride: u32) {
    let start = offset + emulatedLane / 2 * stride + emulatedLane % 2 * 2;
    tiles[start] = bitcast<vec4u>(matrix[0]);
    tiles[start + 1] = bitcast<vec4u>(matrix[1]);
  }`;

/** Returns `code` with its subgroup matrices emulated, or unchanged if it has none. */
export function emulateSubgroupMatrices(code: string): string {
  if (!code.includes('subgroupMatrixLoad')) return code;
  const rewritten = code
    .replaceAll(/enable \w+;|diagnostic\(.*\);|@builtin\(subgroup_id\).*/g, '')
    .replace('let localIndex', 'emulatedLane = localInvocationIndex % 32; let laneIndex = emulatedLane; $&')
    .replace('let localIndex', 'let subgroupIndex = localInvocationIndex / 32; $&')
    .replaceAll(
      /subgroupMatrixLoad<.*, (\w+)>\(&tiles, (.*)\);/g,
      (_, order, location) => `FactorMatrix(${location}, ${order === 'row_major'});`,
    )
    .replaceAll(/subgroup_matrix_result<.*?>/g, 'ResultMatrix')
    .replaceAll('subgroupMatrixMultiplyAccumulate', 'multiplyAccumulate')
    .replaceAll('subgroupMatrixStore<row_major>(&tiles, ', 'storeMatrix(');
  return rewritten + EMULATION;
}
