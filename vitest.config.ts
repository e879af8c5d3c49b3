import { defineConfig } from "vitest/config"

export default defineConfig({
  test: {
    include: ["src/**/*.test.ts", "test/**/*.test.ts"],
    // These are slow, and have commands of their own.
    exclude: ["test/clients/**", "test/install/**", "test/page/**"],
    globalSetup: "test/support/postgres-server.ts",
    // By default one core is left free, which on a machine with two doubles the time.
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
  },
})
