import { join } from "node:path"
import { defineConfig } from "vitest/config"

export default defineConfig({
  root: join(import.meta.dirname, "..", ".."),
  test: {
    include: ["test/page/*.test.ts"],
    // Each worker has one browser for all its files.
    maxWorkers: 2,
    isolate: false,
    testTimeout: 300_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 50 } },
  },
})
