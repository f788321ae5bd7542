import { defineConfig } from 'vitest/config';

// These tests install the packages from tarballs, so no name resolves to source here.
export default defineConfig({
  test: {
    include: ['test/release/*.test.ts'],
    globalSetup: 'test/release/install.ts',
    testTimeout: 400_000,
    maxWorkers: 1,
    maxConcurrency: 2,
  },
});
