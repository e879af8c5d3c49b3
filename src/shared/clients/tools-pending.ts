import { existsSync, rmSync } from "node:fs"
import { setTimeout as delay } from "node:timers/promises"
import { SECOND } from "../../core/duration.js"
import type { Environment } from "./adapter.js"

// When started with a prompt, some clients begin the turn without waiting for their MCP servers, and the agent then
// lacks earshot's tools. They do wait for their first hook. So the launcher creates a file, the server removes it once
// it has listed its tools, and the hook waits while the file exists.

export const TOOLS_PENDING = "EARSHOT_TOOLS_PENDING"

const MAX_WAIT = 10 * SECOND
const TIME_TO_LOAD_TOOLS = 200

export function markToolsListed({ [TOOLS_PENDING]: file }: Environment): void {
  if (file) rmSync(file, { force: true })
}

export async function waitForTools(file: string): Promise<void> {
  for (const giveUpAt = Date.now() + MAX_WAIT; existsSync(file) && Date.now() < giveUpAt; ) await delay(20)
  // A server that never starts must not hold up the next conversation too.
  rmSync(file, { force: true })
  await delay(TIME_TO_LOAD_TOOLS)
}
