import type { ClientName } from "../../test/clients/harness/client.js"

export const LEAD = "lena"
export const REVIEWER = "rita"
export const WORKERS = ["ada", "ben", "cleo", "dara"]

export const CAST: Record<string, { role: string; client: ClientName }> = {
  lena: { role: "lead", client: "claude" },
  rita: { role: "reviewer", client: "claude" },
  ada: { role: "worker", client: "claude" },
  ben: { role: "worker", client: "codex" },
  cleo: { role: "worker", client: "opencode" },
  dara: { role: "worker", client: "gemini" },
}

/** The settings under `timing` that are shortened, in seconds. */
export const TIMING = { silent: 20, nudge: 15 }

export function workersNamedIn(text: string): string[] {
  return WORKERS.filter((name) => new RegExp(`\\b${name}\\b`).test(text))
}
