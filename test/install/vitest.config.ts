import { join } from "node:path"
import { defineConfig } from "vitest/config"

export default defineConfig({
  root: join(import.meta.dirname, "..", ".."),
  test: {
    include: ["test/install/*.test.ts"],
    maxWorkers: 3,
    // With a cold cache, npm takes minutes.
    testTimeout: 900_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
  },
})
