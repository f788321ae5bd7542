// The dimensions of Winograd's F(4, 3). Both the kernels and src/ import this file.

export const TAP_COUNT = 3;
/** Outputs per tile, along one axis. */
export const TILE_SIZE = 4;
/** Products per tile, along one axis. */
export const POINT_COUNT = 6;

/** Channels are transformed in chunks, so that a tile stays in the level 1 cache between its two passes. */
export const CHUNK_BYTES = 512;
/** The transforms' scratch memory: a row of zeros, and a tile between its passes. */
export const TRANSFORM_SCRATCH_BYTES = (1 + POINT_COUNT * POINT_COUNT) * CHUNK_BYTES;
