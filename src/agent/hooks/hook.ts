import { existsSync } from "node:fs"
import type { Signal } from "../../contract/signal.js"
import { SECOND } from "../../core/duration.js"
import { EarshotError } from "../../core/errors.js"
import { isRecord } from "../../core/json.js"
import { isStillRunning } from "../../core/processes.js"
import type { Adapter, Environment, HookAnswer, HookSignal } from "../../shared/clients/adapter.js"
import { firstMessageIn } from "../../shared/clients/first-message.js"
import { followMove } from "../../shared/clients/setup/moves.js"
import { TOOLS_PENDING, waitForTools } from "../../shared/clients/tools-pending.js"
import { locateFolder } from "../../shared/local/joined-folder.js"
import type { TeamLocation } from "../../shared/local/location.js"
import { createHubClient, type HubClient } from "./hub-client.js"

export interface HookRun {
  adapter: Adapter
  input: Record<string, unknown>
  env: Environment
  /** Resolves once the client has it. */
  answer(answer: HookAnswer): Promise<void>
  /** It is about to block, for longer than a hook usually may. */
  onListening(): void
}

export function parseHookInput(text: string): Record<string, unknown> {
  try {
    const input: unknown = JSON.parse(text.replace(/^\ufeff/, ""))
    if (isRecord(input)) return input
  } catch {
    // The parser's own message would quote the input, which may be a prompt.
  }
  throw new EarshotError("invalid_input", "its input is not a JSON object.")
}

/** A session stays on the team that it started in, wherever its shell has wandered. */
export function hookFolder(input: Record<string, unknown>, env: Environment, adapter: Adapter): string {
  const project = adapter.name === "claude" ? env.CLAUDE_PROJECT_DIR : undefined
  const inside = [input.cwd, project].filter(
    (folder): folder is string => typeof folder === "string" && existsSync(folder),
  )
  const teamOf = (folder: string) => {
    try {
      return locateFolder(folder, env).dir
    } catch {
      return null
    }
  }
  const [cwd = process.cwd(), home = cwd] = inside
  return cwd === home || teamOf(cwd) === teamOf(home) ? cwd : home
}

export async function runHook(run: HookRun, cwd: string, location: TeamLocation): Promise<void> {
  const { adapter, input, env } = run
  const request = adapter.parseHook(input, env)
  if (!request) return
  if ("deny" in request) return run.answer(request)

  const hub = createHubClient(location)
  const signal = buildSignal(adapter, "listen" in request ? request.listen : request.signal, cwd, env)
  if (signal.event === "prompt") signal.first = firstMessageIn(input.prompt)

  const notice = await followMove(adapter, signal.event, location, env)
  const result = await hub.send(signal)
  if (!result?.member) return
  if ("listen" in request) return listen(run, hub, signal, request.isFallback)
  if (signal.event === "beforeEdit") return result.text ? run.answer({ deny: result.text }) : undefined

  if (result.text || result.isStale) await run.answer({ ...result, event: signal.event, notice })
  if (result.ids.length > 0) await hub.ack(result.member, result.ids)
  if (signal.event === "start" && env[TOOLS_PENDING]) {
    run.onListening()
    await waitForTools(env)
  }
}

export function buildSignal(adapter: Adapter, signal: HookSignal, cwd: string, env: Environment): Signal {
  return { ...signal, client: adapter.name, cwd, inheritedName: env.EARSHOT_AS || undefined }
}

async function listen(run: HookRun, hub: HubClient, signal: Signal, isFallback: boolean): Promise<void> {
  const window = signal.windows[0]?.process
  run.onListening()
  // A client that is killed leaves its hooks running.
  const orphaned = new AbortController()
  if (window) setInterval(() => isStillRunning(window) || orphaned.abort(), 15 * SECOND).unref()
  const { pointer } = await hub.listen(signal, isFallback, orphaned.signal)
  if (pointer) await run.answer({ pointer })
}
