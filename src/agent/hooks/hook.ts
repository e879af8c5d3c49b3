import { existsSync } from "node:fs"
import type { Signal } from "../../contract/signal.js"
import { SECOND } from "../../core/duration.js"
import { EarshotError, orNull } from "../../core/errors.js"
import { isRecord } from "../../core/json.js"
import { isStillRunning } from "../../core/processes.js"
import type { Adapter, Environment, HookAnswer, HookInput, HookSignal } from "../../shared/clients/adapter.js"
import { firstMessageIn } from "../../shared/clients/first-message.js"
import { stateFolderOf } from "../../shared/clients/hook-log.js"
import { followMove } from "../../shared/clients/setup/moves.js"
import { TOOLS_PENDING, waitForTools } from "../../shared/clients/tools-pending.js"
import type { TeamLocation } from "../../shared/local/location.js"
import { scanTranscript } from "./compaction.js"
import { holdDialog } from "./hold-dialog.js"
import { createHubClient, type HubClient } from "./hub-client.js"

export interface HookRun {
  adapter: Adapter
  input: HookInput
  env: Environment
  /** Resolves once the answer has been written to the client. */
  answer(answer: HookAnswer): Promise<void>
  /** Prints JSON that the adapter has made already. */
  print(output: object): Promise<void>
  /** Called before the hook blocks for longer than its usual deadline. */
  onListening(): void
}

export function parseHookInput(text: string): HookInput {
  // The parser's own error is dropped, since it would quote the input, which may be a prompt.
  const input = orNull<unknown>(() => JSON.parse(text.replace(/^\ufeff/, "")))
  if (isRecord(input)) return input
  throw new EarshotError("invalid_input", "its input is not a JSON object.")
}

/**
 * The folder whose team the hook belongs to. A session stays on the team that it started in, wherever its shell goes.
 */
export function hookFolder(input: HookInput, env: Environment, adapter: Adapter): string {
  const exists = (folder: unknown): folder is string => typeof folder === "string" && existsSync(folder)
  const [cwd = process.cwd(), project = cwd] = [input.cwd, adapter.projectFolder?.(env)].filter(exists)
  return cwd === project || stateFolderOf(cwd, env) === stateFolderOf(project, env) ? cwd : project
}

export async function runHook(run: HookRun, cwd: string, location: TeamLocation): Promise<void> {
  const { adapter, input, env } = run
  const request = adapter.parseHook(input, env)
  if (!request) return
  if ("deny" in request) return run.answer(request)

  const hub = createHubClient(location)
  const signal = buildSignal(adapter, request.signal, cwd, env)
  if (signal.event === "prompt") signal.first = firstMessageIn(input.prompt)

  const notice = await followMove(adapter, signal.event, location, env)
  const scan = scanTranscript(signal, adapter.compactionMarker, location.dir)
  const sending = hub.send({ ...signal, ...scan?.result })
  // Calls of one tick share a request and a commit, so the offer costs no time, and the dialog is never listed twice.
  const [result] = await Promise.all([sending, input.hold && offerDialog(run, hub, signal, location.dir)])
  if (!result?.member) return
  scan?.commit()
  if (request.listen) return listen(run, hub, signal, request.listen === "fallback")
  if (signal.event === "beforeEdit") return result.text ? run.answer({ deny: result.text }) : undefined

  if (result.text || result.isStale) await run.answer({ ...result, event: signal.event, notice })
  if (result.ids.length > 0) await hub.ack(result.member, result.ids)
  // A client whose hooks were only just approved has missed its start.
  if ((signal.event === "start" || signal.first) && env[TOOLS_PENDING]) {
    run.onListening()
    await waitForTools(env[TOOLS_PENDING])
  }
}

export function buildSignal(adapter: Adapter, signal: HookSignal, cwd: string, env: Environment): Signal {
  return { ...signal, client: adapter.name, cwd, inheritedName: env.EARSHOT_AS || undefined }
}

/** Returns at once unless the team's humans may answer the dialog. */
async function offerDialog(run: HookRun, { dialogs: hub }: HubClient, signal: Signal, dir: string): Promise<void> {
  const { adapter, input, env } = run
  const { dialogs } = adapter
  const request = signal.event === "dialog" && dialogs?.requestIn(input)
  const held = request && (await hub?.hold(signal, request))
  if (!held || !hub || !dialogs) return
  run.onListening()
  const dialogState = dialogs.watch(input, env)
  await holdDialog({
    ...held,
    hub,
    dir,
    env,
    dialogState,
    deliver: (answer) => run.print(dialogs.formatAnswer(input, answer)),
  })
}

async function listen(run: HookRun, hub: HubClient, signal: Signal, isFallback: boolean): Promise<void> {
  const window = signal.windows[0]?.process
  run.onListening()
  // A client that is killed leaves its hooks running, so this one watches the client's process.
  const orphaned = new AbortController()
  if (window) setInterval(() => isStillRunning(window) || orphaned.abort(), 15 * SECOND).unref()
  const { pointer } = await hub.listen(signal, isFallback, orphaned.signal)
  if (pointer) await run.answer({ pointer })
}
