import { availableParallelism } from "node:os"
import { join } from "node:path"
import { defineConfig } from "vitest/config"
import { IS_SAMPLE } from "../support/matrix.js"
import { longestFirst } from "../support/sequencer.js"

const BENCHMARKS: Record<string, string> = { bench: "bench/clients.ts", up: "bench/up.ts" }
const LONGEST = ["pairs", "openclaw", "delivery", "lifetime", "names", "stalls", "briefing", "restart"]

export default defineConfig(({ mode }) => ({
  root: join(import.meta.dirname, "..", ".."),
  test: {
    include: [BENCHMARKS[mode] ?? "test/clients/**/*.test.ts"],
    exclude: ["**/node_modules/**", ...(IS_SAMPLE ? ["test/clients/{copilot,kilo,opencode,pi,qwen}.test.ts"] : [])],
    sequence: { sequencer: longestFirst(...LONGEST.map((name) => `/test/clients/${name}`)) },
    // A test spends about half its time waiting for a client's screen to settle.
    maxWorkers: Math.min(2 * availableParallelism(), 8),
    // Longer than the harness's own deadlines, whose failures show the screen.
    testTimeout: 400_000,
    hookTimeout: 120_000,
  },
}))
