// Uses the allocator that manages the WebAssembly memory of the @mi packages.
import { MiError } from '@mi/core';
import { availableThreads, Heap } from '@mi/kernels';

console.log(`Kernels can run on ${availableThreads()} threads here.`);

// At most 16 pages of 64 KiB, to trigger an out-of-memory error.
const heap = new Heap(new WebAssembly.Memory({ initial: 1, maximum: 16 }));

heap.scope((arena) => {
  const samples = arena.copy(Float32Array, [3, 1, 2]);
  const sorted = heap.view(Float32Array, samples, 3).sort();
  console.log(`${sorted} at address ${samples}, with ${heap.usedBytes} bytes in use`);
});

try {
  heap.scope((arena) => [arena.zeros(1000), arena.zeros(2 ** 21)]);
} catch (error) {
  if (!(error instanceof MiError)) throw error;
  console.log(`${error.code}, and the scope freed its blocks: ${heap.usedBytes} bytes in use`);
}
