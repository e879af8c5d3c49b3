import { availableParallelism } from "node:os"
import { join } from "node:path"
import { defineConfig } from "vitest/config"

const BENCHMARKS: Record<string, string> = { bench: "bench/clients.ts", up: "bench/up.ts" }

export default defineConfig(({ mode }) => ({
  root: join(import.meta.dirname, "..", ".."),
  test: {
    include: [BENCHMARKS[mode] ?? "test/clients/**/*.test.ts"],
    exclude: ["**/node_modules/**"],
    // A test spends about half its time waiting for a client's screen to settle.
    maxWorkers: Math.min(2 * availableParallelism(), 8),
    // Longer than the harness's own deadlines, whose failures show the screen.
    testTimeout: 400_000,
    hookTimeout: 120_000,
  },
}))
