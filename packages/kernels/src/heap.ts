import { MiError } from '@mi/core';
import { Arena, type ArrayType, BLOCK_ALIGNMENT, computeBlockSize } from './arena';

const PAGE_BYTES = 65_536;
const MAX_PAGE_COUNT = 65_536;

// Kernels may read one vector past a block, so the end of memory is never allocated.
const GUARD_BYTES = BLOCK_ALIGNMENT;

interface FreeSpan {
  start: number;
  end: number;
}

/**
 * Creates a memory that can grow to 4 GiB.
 *
 * @throws `OUT_OF_MEMORY` if the process cannot reserve the address space.
 */
export function createMemory(descriptor: { initial: number; shared?: boolean }): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory({ ...descriptor, maximum: MAX_PAGE_COUNT });
  } catch (cause) {
    const message =
      'cannot reserve the address space of a WebAssembly memory (up to 10 GB of virtual memory each); raise the limit with `ulimit -v unlimited`, or set NODE_OPTIONS=--disable-wasm-trap-handler';
    throw new MiError('OUT_OF_MEMORY', 'Kernels', message, { cause });
  }
}

/** A best-fit allocator over a module's memory. Addresses are unsigned byte offsets; new blocks are not zeroed. */
export class Heap {
  /** Sorted by address, and never adjacent. */
  readonly #freeSpans: FreeSpan[] = [];
  readonly #blockSizes = new Map<number, number>();
  #topAddress: number;
  #buffer: ArrayBuffer;
  #float64?: Float64Array;
  #dataView?: DataView;
  #usedBytes = 0;

  constructor(readonly memory: WebAssembly.Memory) {
    this.#buffer = memory.buffer;
    this.#topAddress = this.#buffer.byteLength;
  }

  /** The total size of the allocated blocks. */
  get usedBytes(): number {
    return this.#usedBytes;
  }

  /** The size of the memory, which is the peak so far: WebAssembly never shrinks it. */
  get reservedBytes(): number {
    return this.#buffer.byteLength;
  }

  /** The whole memory, indexed by address / 8. An allocation may replace it. */
  get float64(): Float64Array {
    this.#float64 ??= new Float64Array(this.#buffer);
    return this.#float64;
  }

  /** The whole memory, indexed by address. An allocation may replace it. */
  get dataView(): DataView {
    this.#dataView ??= new DataView(this.#buffer);
    return this.#dataView;
  }

  /**
   * Allocates an uninitialized block.
   *
   * @returns Its address, a multiple of 64.
   * @throws `OUT_OF_MEMORY` if the memory cannot grow; the heap stays usable.
   */
  allocate(byteCount: number): number {
    const size = computeBlockSize(byteCount);
    const address = this.#allocateFromFreeSpans(size) ?? this.#allocateFromTop(size);
    this.#blockSizes.set(address, size);
    this.#usedBytes += size;
    return address;
  }

  /**
   * Frees a block.
   *
   * @throws `INVALID_INPUT` if no block starts at `address`.
   */
  free(address: number): void {
    const size = this.#blockSizes.get(address);
    if (size === undefined)
      throw new MiError('INVALID_INPUT', 'Heap.free', `no block starts at address ${address}`);
    this.#blockSizes.delete(address);
    this.#usedBytes -= size;

    const spans = this.#freeSpans;
    const span = { start: address, end: address + size };
    let index = 0;
    for (let high = spans.length; index < high; ) {
      const middle = (index + high) >>> 1;
      if (spans[middle].start < address) index = middle + 1;
      else high = middle;
    }
    if (spans[index]?.start === span.end) span.end = spans.splice(index, 1)[0].end;
    if (index > 0 && spans[index - 1].end === span.start) span.start = spans.splice(--index, 1)[0].start;
    if (span.end === this.#topAddress) this.#topAddress = span.start;
    else spans.splice(index, 0, span);
  }

  /** Returns a view of `length` elements. Any later allocation may detach it, so create views after allocating. */
  view<View>(Type: ArrayType<View>, address: number, length: number): View {
    return new Type(this.#buffer, address, length);
  }

  /** Runs `callback` with an arena whose blocks are freed when it returns or throws. */
  scope<Result>(callback: (arena: Arena<Heap>) => Result): Result {
    using arena = new Arena<Heap>(this);
    return callback(arena);
  }

  #allocateFromFreeSpans(size: number): number | undefined {
    let best: FreeSpan | undefined;
    for (const span of this.#freeSpans) {
      const spanSize = span.end - span.start;
      if (spanSize >= size && (best === undefined || spanSize < best.end - best.start)) best = span;
      if (spanSize === size) break;
    }
    if (best === undefined) return undefined;
    best.start += size;
    if (best.start === best.end) this.#freeSpans.splice(this.#freeSpans.indexOf(best), 1);
    return best.start - size;
  }

  #allocateFromTop(size: number): number {
    const missingPageCount = Math.ceil(
      (this.#topAddress + size + GUARD_BYTES - this.reservedBytes) / PAGE_BYTES,
    );
    // Negated so that a NaN size throws.
    if (!(missingPageCount <= 0)) {
      // Growing is slow, and untouched pages cost nothing, so grow by at least a quarter.
      const pageCount = this.reservedBytes / PAGE_BYTES;
      try {
        this.memory.grow(
          Math.max(missingPageCount, Math.min(Math.ceil(pageCount / 4), MAX_PAGE_COUNT - pageCount)),
        );
      } catch (cause) {
        const [requestedMiB, usedMiB] = [size, this.#usedBytes].map((bytes) => Math.ceil(bytes / 2 ** 20));
        const message = `cannot allocate ${requestedMiB} MiB with ${usedMiB} MiB in use (WebAssembly memory is limited to 4096 MiB); reduce the size of the input or of the model`;
        throw new MiError('OUT_OF_MEMORY', 'Heap.allocate', message, { cause });
      }
      this.#buffer = this.memory.buffer;
      this.#float64 = undefined;
      this.#dataView = undefined;
    }
    this.#topAddress += size;
    return this.#topAddress - size;
  }
}
