/** Bytes as a list of pieces: a base64 literal, or an `[offset, length]` range of another build. */
export type BinaryPatch = (string | [number, number])[];

/** A package's AssemblyScript as the build inlines it. `Exports` is the type of its functions. */
export interface KernelBinary<Exports> {
  /** The build with relaxed multiply-add, in base64. */
  relaxed: string;
  /** The build for runtimes without relaxed SIMD, as a patch of `relaxed`, which has most of the same bytes. */
  plain: BinaryPatch;
  /** The byte offset of the imported memory's flags, so that each build serves with and without shared memory. */
  memoryFlagsOffsets: { relaxed: number; plain: number };
  /** The number of 64 KiB pages that constants occupy, below the heap. */
  staticPageCount: number;
  /** Never set: it carries the type. */
  exports?: Exports;
}
