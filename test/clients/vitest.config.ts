import { join } from "node:path"
import { defineConfig } from "vitest/config"

export default defineConfig(({ mode }) => ({
  root: join(import.meta.dirname, "..", ".."),
  test: {
    include: [mode === "bench" ? "bench/clients.ts" : "test/clients/**/*.test.ts"],
    exclude: ["**/node_modules/**"],
    // Clients are heavy, and starve each other when they run side by side.
    fileParallelism: false,
    // Longer than the harness's own deadlines, whose failures show the screen.
    testTimeout: 240_000,
    hookTimeout: 120_000,
  },
}))
