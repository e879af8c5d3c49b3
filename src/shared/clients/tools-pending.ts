import { existsSync, rmSync } from "node:fs"
import { setTimeout as delay } from "node:timers/promises"
import { SECOND } from "../../core/duration.js"
import type { Environment } from "./adapter.js"

// Started with a prompt, Claude Code begins the turn without waiting for its MCP servers, and the agent then lacks our
// tools. It does wait for its first hook. So the launcher leaves a file, the server takes it away once it has listed
// its tools, and that hook waits while the file is there.

export const TOOLS_PENDING = "EARSHOT_TOOLS_PENDING"

const MAX_WAIT = 10 * SECOND
const TIME_TO_LOAD_TOOLS = 200

function areToolsPending(env: Environment): boolean {
  return existsSync(env[TOOLS_PENDING] ?? "")
}

export function markToolsListed(env: Environment): void {
  if (areToolsPending(env)) rmSync(env[TOOLS_PENDING] ?? "", { force: true })
}

export async function waitForTools(env: Environment): Promise<void> {
  for (const giveUpAt = Date.now() + MAX_WAIT; areToolsPending(env) && Date.now() < giveUpAt; ) await delay(20)
  // A server that never comes must not hold up the next conversation too.
  markToolsListed(env)
  await delay(TIME_TO_LOAD_TOOLS)
}
