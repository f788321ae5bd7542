/** A cache line, so that two threads never write to the same one through different blocks. */
export const BLOCK_ALIGNMENT = 64;

const MAX_SMALL_BLOCK_BYTES = 2 ** 30 - 1;

/** A typed array constructor. */
export type ArrayType<View> = {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): View;
  BYTES_PER_ELEMENT: number;
};

/** The part of a `Heap` that an {@link Arena} and the generated struct writers use. */
export interface Allocator {
  readonly dataView: DataView;
  allocate(byteCount: number): number;
  free(address: number): void;
  view<View>(Type: ArrayType<View>, address: number, length: number): View;
}

/** A heap block that holds the arena's offsets `startOffset` to `endOffset` - 1. */
interface Chunk {
  address: number;
  startOffset: number;
  endOffset: number;
}

/** The chunk of an empty arena: no block fits in it, and no mark releases it. */
const NO_CHUNK: Chunk = { address: 0, startOffset: -1, endOffset: -1 };

/** Rounds `byteCount` up to a positive multiple of {@link BLOCK_ALIGNMENT}. */
export function computeBlockSize(byteCount: number): number {
  // Integer arithmetic where it suffices, because online steps allocate a few small blocks each.
  if (byteCount > 0 && byteCount === (byteCount & MAX_SMALL_BLOCK_BYTES))
    return (byteCount + BLOCK_ALIGNMENT - 1) & -BLOCK_ALIGNMENT;
  return Math.max(1, Math.ceil(byteCount / BLOCK_ALIGNMENT)) * BLOCK_ALIGNMENT;
}

/** A stack of blocks that are freed together. Blocks are 64-byte aligned, and not necessarily adjacent. */
export class Arena<HeapType extends Allocator = Allocator> implements Disposable {
  readonly #chunks: Chunk[] = [];
  readonly #minChunkBytes: number;
  /** The last of the chunks. */
  #chunk = NO_CHUNK;
  #offset = 0;

  /** @param minChunkBytes Smaller blocks share a heap allocation of this size. */
  constructor(
    readonly heap: HeapType,
    minChunkBytes = 0,
  ) {
    this.#minChunkBytes = minChunkBytes;
  }

  /** Returns the address of a new uninitialized block. */
  allocate(byteCount: number): number {
    const size = computeBlockSize(byteCount);
    const startOffset = this.#offset;
    // A NaN size fails the comparison and reaches the heap, which throws.
    const chunk = startOffset + size <= this.#chunk.endOffset ? this.#chunk : this.#pushChunk(size);
    this.#offset += size;
    return chunk.address + startOffset - chunk.startOffset;
  }

  /** Returns the address of a new block of zeros. */
  zeros(byteCount: number): number {
    const address = this.allocate(byteCount);
    this.heap.view(Uint8Array, address, byteCount).fill(0);
    return address;
  }

  /** Copies `values`, which must not be a view of this heap, into a new block of `Type`, and returns its address. */
  copy(Type: ArrayType<{ set(values: ArrayLike<number>): void }>, values: ArrayLike<number>): number {
    const address = this.allocate(values.length * Type.BYTES_PER_ELEMENT);
    this.heap.view(Type, address, values.length).set(values);
    return address;
  }

  /** Returns a mark for {@link Arena.releaseTo}. */
  getMark(): number {
    return this.#offset;
  }

  /** Frees every block that was allocated after {@link Arena.getMark} returned `mark`. */
  releaseTo(mark: number): void {
    while (this.#chunk.startOffset >= mark) this.#popChunk();
    this.#offset = mark;
  }

  /** Frees every block. */
  release(): void {
    this.releaseTo(0);
  }

  [Symbol.dispose](): void {
    this.release();
  }

  #pushChunk(minByteCount: number): Chunk {
    const byteCount = Math.max(minByteCount, this.#minChunkBytes);
    const address = this.heap.allocate(byteCount);
    this.#chunk = { address, startOffset: this.#offset, endOffset: this.#offset + byteCount };
    this.#chunks.push(this.#chunk);
    return this.#chunk;
  }

  #popChunk(): void {
    this.heap.free(this.#chunk.address);
    this.#chunks.pop();
    this.#chunk = this.#chunks.at(-1) ?? NO_CHUNK;
  }
}
