import { SUBGROUP_SIZE } from '../../device/adapter';
import { type GemmSize, getVectorSize, type Tile } from './problem';

/** A tile, and the number of parts into which the inner sum is split. */
export interface Tiling {
  tile: Tile;
  splitCount: number;
}

interface RatedTile extends Tile {
  /** The assumed throughput on a full grid, in TFLOP/s. */
  teraflops: number;
}

function defineTile(size: [number, number, number], block: [number, number], teraflops: number): RatedTile {
  const [rowCount, columnCount, innerCount] = size;
  return {
    rowCount,
    columnCount,
    innerCount,
    blockRowCount: block[0],
    blockColumnCount: block[1],
    teraflops,
  };
}

export const FLOAT32_TILES = [
  defineTile([128, 128, 16], [8, 8], 36),
  defineTile([128, 64, 16], [8, 8], 34),
  defineTile([64, 64, 16], [8, 4], 27),
  defineTile([128, 32, 16], [8, 4], 24),
  defineTile([32, 32, 32], [4, 4], 16),
  defineTile([128, 16, 16], [4, 4], 14),
];

export const FLOAT16_TILES = [
  defineTile([128, 128, 32], [64, 64], 180),
  defineTile([128, 64, 32], [64, 32], 140),
  defineTile([64, 64, 32], [32, 32], 100),
  defineTile([128, 32, 32], [32, 32], 80),
];

/** The float32 tiling with the shortest shader. */
export const MINIMAL_TILING: Tiling = { tile: defineTile([16, 16, 4], [4, 4], 0), splitCount: 1 };

// WebGPU does not report the size of a GPU, so the cost model describes a large one. On smaller GPUs it splits more
// than necessary, which costs little, whereas too few workgroups would leave a large GPU idle.
const SATURATING_THREAD_COUNT = 132 * 256;
const DISPATCH_MICROSECONDS = 4;
const BYTES_PER_MICROSECOND = 2e6;
/** The latency of loading one tile of each factor, which bounds the speed of a workgroup that runs alone. */
const ITERATION_MICROSECONDS = 0.5;
const MAX_SPLIT_COUNT = 512;

/** Returns the workgroup size for `tile`. */
export function getThreadCount(tile: Tile, isHalf: boolean): number {
  const blockCount = (tile.rowCount / tile.blockRowCount) * (tile.columnCount / tile.blockColumnCount);
  return blockCount * (isHalf ? SUBGROUP_SIZE : 1);
}

/** Returns the workgroup memory that `tile` needs, as an upper bound over both memory layouts of the factors. */
function getWorkgroupBytes({ rowCount, columnCount, innerCount }: Tile, isHalf: boolean): number {
  return (rowCount + columnCount) * (innerCount / getVectorSize(isHalf) + 1) * 16;
}

function estimateMicroseconds(size: GemmSize, tile: RatedTile, splitCount: number, isHalf: boolean): number {
  const tileCount =
    size.batchCount *
    Math.ceil(size.rowCount / tile.rowCount) *
    Math.ceil(size.columnCount / tile.columnCount);
  const iterationCount = Math.ceil(size.innerCount / tile.innerCount / splitCount);
  const workgroupFlops = 2 * tile.rowCount * tile.columnCount * tile.innerCount * (iterationCount + 2);
  const waveSize = SATURATING_THREAD_COUNT / getThreadCount(tile, isHalf);
  const paddedWorkgroupCount = Math.ceil((2 * tileCount * splitCount) / waveSize) * (waveSize / 2);
  const computeMicroseconds = (paddedWorkgroupCount * workgroupFlops) / (tile.teraflops * 1e6);
  const productMicroseconds = Math.hypot(computeMicroseconds, iterationCount * ITERATION_MICROSECONDS);
  if (splitCount === 1) return productMicroseconds;
  const partialBytes = 4 * splitCount * size.batchCount * size.rowCount * size.columnCount;
  return productMicroseconds + DISPATCH_MICROSECONDS + (2 * partialBytes) / BYTES_PER_MICROSECOND;
}

/** Chooses the tiling with the lowest estimated time. The choice depends on shapes alone, so results are reproducible. */
export function chooseTiling(size: GemmSize, isHalf: boolean, maxWorkgroupBytes: number): Tiling {
  const tiles = (isHalf ? FLOAT16_TILES : FLOAT32_TILES).filter(
    (tile) => getWorkgroupBytes(tile, isHalf) <= maxWorkgroupBytes,
  );
  let best = { tile: tiles[0], splitCount: 1, microseconds: Infinity };
  for (const tile of tiles) {
    for (let splitCount = 1; splitCount <= MAX_SPLIT_COUNT; splitCount++) {
      const microseconds = estimateMicroseconds(size, tile, splitCount, isHalf);
      if (microseconds < best.microseconds) best = { tile, splitCount, microseconds };
    }
  }
  return best;
}
