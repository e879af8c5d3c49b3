import { availableParallelism } from "node:os"
import { join } from "node:path"
import { defineConfig } from "vitest/config"

export default defineConfig(({ mode }) => ({
  root: join(import.meta.dirname, "..", ".."),
  test: {
    include: [mode === "bench" ? "bench/clients.ts" : "test/clients/**/*.test.ts"],
    exclude: ["**/node_modules/**"],
    // A test spends about half its time waiting for a client's screen to settle.
    maxWorkers: Math.min(2 * availableParallelism(), 8),
    // Longer than the harness's own deadlines, whose failures show the screen.
    testTimeout: 400_000,
    hookTimeout: 120_000,
  },
}))
