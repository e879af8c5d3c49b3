import { availableParallelism } from "node:os"
import { defineConfig } from "vitest/config"
import { longestFirst } from "./test/support/sequencer.js"

export default defineConfig({
  // The build writes a package.json, which would make watch mode run every test again.
  server: { watch: { ignored: ["**/dist/**"] } },
  test: {
    include: ["src/**/*.test.ts", "test/**/*.test.ts"],
    // These are slow, and have commands of their own.
    exclude: ["test/clients/**", "test/install/**", "test/page/**", "test/windows/**"],
    globalSetup: ["test/support/postgres-server.ts", "test/support/rebuild.ts"],
    // Many tests wait for another process, so a worker for each core would leave cores idle.
    maxWorkers: Math.min(2 * availableParallelism(), 8),
    // Files that start real processes take longest.
    sequence: { sequencer: longestFirst("/test/faults/", "/test/hub/", "/test/") },
    // A worker loads the hub once, not for every file. So a test must put back whatever it changes in its process.
    isolate: false,
    unstubEnvs: true,
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
  },
})
