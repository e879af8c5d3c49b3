import { isDeepStrictEqual } from "node:util"
import type { ClientName } from "../../contract/client-names.js"
import { localOnlyError } from "../../contract/operations/briefing.js"
import { DEFAULT_PROGRAM_LIMIT } from "../../contract/settings/briefing.js"
import { EarshotError } from "../../core/errors.js"
import { isStillRunning } from "../../core/processes.js"
import { counted, listed, quoted } from "../../core/text.js"
import type { Store } from "../store/store.js"
import type { Call } from "../team/context.js"
import { trustedWorkerArgs } from "../team/declared-client.js"
import { commandEntry, isWorkerRole, programLimitEntry } from "../team/guarded-entries.js"
import { hasRole } from "../team/teammate.js"
import { isTrusted } from "../team/trust.js"
import { creationsIn } from "./in-progress.js"
import { listWorktrees } from "./records.js"

/** Tokens are refused even if no program is to be started, since a checkout runs the repository's git hooks. */
export function requireLocal({ isLocal }: Call, action: "create" | "remove"): void {
  if (!isLocal) throw localOnlyError(action)
}

/** The shell line for `given`, which is a name under `worktrees.commands` or a line. Refuses one that isn't allowed. */
export async function resolveCommand(call: Call, given: string): Promise<string> {
  const entries = Object.entries(call.settings.worktrees.commands)
  const entry = entries.find(([name]) => name === given.trim()) ?? entries.find(([, line]) => line === given.trim())
  // A name needs trust even if a human gives it, since an agent may have edited the line that it stands for.
  const isAsTyped = !entry || entry[1] === given.trim()
  if (call.speaker.human && isAsTyped) return given
  if (entry) {
    if (await isTrusted(call, commandEntry(...entry))) return entry[1]
    const hint = "The human allows it with earshot trust."
    throw new EarshotError("forbidden", `the command ${quoted(entry[0])} in earshot.yaml is not trusted yet.`, hint)
  }
  const known = entries.length > 0 ? ` It has ${listed(entries.map(([name]) => quoted(name)))}.` : ""
  throw new EarshotError(
    "forbidden",
    `an agent may start only the supported clients and the commands that the human has trusted, not ${quoted(given)}.`,
    `The human lists those under worktrees.commands in earshot.yaml, and runs earshot trust.${known}`,
  )
}

/**
 * Arguments can switch off a client's sandbox, so an agent may give only those that the human has trusted for that
 * client's first worker. A lead's new worker gets those by default, or it would wait at its first dialog.
 */
export async function resolveArguments(
  call: Call,
  { client, role, given = [] }: { client: ClientName | null; role: string; given: string[] | undefined },
): Promise<readonly string[]> {
  if (given.length > 0 && !client)
    throw new EarshotError(
      "invalid_input",
      "arguments are for a client, and none is to be started.",
      "Give --agent too.",
    )
  if (call.speaker.human) return given
  const isLeadsWorker = client && isWorkerRole(role) && hasRole(call.speaker, ["lead"])
  const trusted = isLeadsWorker ? await trustedWorkerArgs(call, client) : []
  if (given.length === 0 || isDeepStrictEqual(given, trusted)) return trusted
  throw new EarshotError(
    "forbidden",
    "an agent may not give a client arguments of its own, since they can switch off its sandbox.",
    "Leave them out. A lead's new worker gets those of that client's first worker in earshot.yaml.",
  )
}

/** One limit covers the programs of all agents together. Otherwise each new agent could start more, without end. */
export async function checkProgramLimit(call: Call, store: Store): Promise<void> {
  const { roster, speaker, settings } = call
  if (speaker.human) return
  if (speaker.paused) {
    const hint = "The human ends that with earshot resume."
    throw new EarshotError("forbidden", `${speaker.name} is paused, so it can't start a program.`, hint)
  }
  const configured = settings.worktrees.limit
  const limit =
    configured <= DEFAULT_PROGRAM_LIMIT || (await isTrusted(call, programLimitEntry(configured)))
      ? configured
      : DEFAULT_PROGRAM_LIMIT
  const started = (await listWorktrees(call)).filter(
    ({ creator, program }) => !roster.get(creator).human && program && isStillRunning(program.pane.process),
  )
  const starting = creationsIn(store).flatMap(({ isLimited, spec }) => (isLimited && spec ? [spec] : []))
  const running = [...new Set([...started, ...starting].map(({ name }) => name))]
  if (running.length < limit) return
  throw new EarshotError(
    "forbidden",
    `agents have reached the limit of ${counted(limit, "program")} at once${running.length > 0 ? `: ${listed(running)}` : ""}.`,
    "Remove a worktree first. The human raises it with worktrees.limit in earshot.yaml, and earshot trust.",
  )
}

export function requireCanRemove(
  { speaker, roster }: Call,
  { name, member, creator }: { name: string; member: number | undefined; creator: number },
): void {
  const hint = `Ask ${roster.get(creator).name}.`
  if (speaker.id === member)
    throw new EarshotError("forbidden", `${speaker.name} can't remove the worktree that it runs in.`, hint)
  if (!speaker.human && speaker.id !== creator && !hasRole(speaker, ["lead", "anchor"]))
    throw new EarshotError("forbidden", `only its creator, a lead, an anchor or a human may remove ${name}.`, hint)
}
