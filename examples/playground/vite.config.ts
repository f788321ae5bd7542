import { join } from 'node:path';
import { defineConfig } from 'vite';

// The reader of ROS messages in MCAP logs contains `eval` in a writer that the page never calls.
const rolldownOptions = { checks: { eval: false, pluginTimings: false } };

export default defineConfig({
  // Relative addresses, so that the built page works from any directory of any host.
  base: './',
  resolve: {
    alias: [
      {
        find: /^@mi\/([\w-]+)\/(\w+)$/,
        replacement: join(import.meta.dirname, '../../packages/$1/src/$2/index.ts'),
      },
      { find: /^@mi\/([\w-]+)$/, replacement: join(import.meta.dirname, '../../packages/$1/src/index.ts') },
    ],
  },
  worker: { format: 'es', rolldownOptions },
  // TensorFlow.js is one large chunk, which loads only with the video panel.
  build: { chunkSizeWarningLimit: 6000, reportCompressedSize: false, rolldownOptions },
  preview: {
    // Cross-origin isolation lets the kernels use every core. Without it they use one.
    headers: { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' },
  },
});
