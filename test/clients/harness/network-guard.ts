import { readFileSync } from "node:fs"
import { networkInterfaces } from "node:os"

/** Real clients phone home, so they only ever start where there is nowhere to phone. */
export function requireLoopbackOnly(): void {
  const outward = Object.keys(networkInterfaces()).filter((name) => name !== "lo")
  const routes = readFileSync("/proc/net/route", "utf8").trim().split("\n").slice(1)
  if (outward.length > 0 || routes.length > 0) {
    throw new Error("Clients only start in a network namespace with nothing but loopback. Use `npm run test:clients`.")
  }
}
