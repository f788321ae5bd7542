const MADV_HUGEPAGE = 14;
const MADV_POPULATE_WRITE = 23;
const PAGE_BYTES = 4096;

/** For a smaller array, loading koffi costs more than it saves. */
const MIN_HUGE_PAGE_BYTES = 2 ** 25;

/** For a smaller array, a second thread that faults pages in only competes with the one that fills them. */
const MIN_POPULATE_BYTES = 2 ** 28;

type Adviser = (values: Float64Array) => void;

let adviseHugePages: Adviser | undefined;

function createHugePageAdviser(importerUrl: string): Adviser {
  try {
    // Not an import, so that bundlers for the browser have nothing to resolve.
    const koffi = process.getBuiltinModule('node:module').createRequire(importerUrl)('koffi');
    const madvise = koffi.load('libc.so.6').func('int madvise(uintptr_t, size_t, int)');
    const pageBytes = BigInt(PAGE_BYTES);
    let isPopulating = false;
    // Faults pages in on a pool thread, which changes no byte. The callback must not capture the array, since it
    // would then outlive a synchronous loop.
    const populatePages = (range: unknown[]) => {
      isPopulating = true;
      madvise.async(...range, MADV_POPULATE_WRITE, () => {
        isPopulating = false;
      });
    };
    return (values) => {
      const range = [
        (koffi.address(values) / pageBytes + 1n) * pageBytes,
        values.byteLength - 2 * PAGE_BYTES,
      ];
      madvise(...range, MADV_HUGEPAGE);
      if (!isPopulating && values.byteLength >= MIN_POPULATE_BYTES) populatePages(range);
    };
  } catch {
    // koffi is optional, and the advice only saves time.
    return () => {};
  }
}

/**
 * Allocates an array for a long recording. It asks Linux for 2 MB pages, as NumPy does and Node does not, since otherwise page
 * faults take longer than filling it. `importerUrl` is the `import.meta.url` of a package that may have `koffi`.
 */
export function allocateLargeFloat64Array(length: number, importerUrl: string): Float64Array {
  const values = new Float64Array(length);
  if (values.byteLength >= MIN_HUGE_PAGE_BYTES && globalThis.process?.platform === 'linux') {
    adviseHugePages ??= createHugePageAdviser(importerUrl);
    adviseHugePages(values);
  }
  return values;
}
