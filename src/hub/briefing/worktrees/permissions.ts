import { DEFAULT_PROGRAM_LIMIT } from "../../../contract/settings/briefing.js"
import { EarshotError } from "../../../core/errors.js"
import { isStillRunning } from "../../../core/processes.js"
import { counted, listed, quoted } from "../../../core/text.js"
import type { Call } from "../../team/context.js"
import { commandEntry, programLimitEntry } from "../../team/guarded-entries.js"
import { hasRole } from "../../team/teammate.js"
import { isTrusted } from "../../team/trust.js"
import { type Made, madeWorktrees } from "./records.js"

/** Even a bare checkout runs the repository's hooks. */
export function requireLocal({ isLocal }: Call, action: string): void {
  if (isLocal) return
  throw new EarshotError(
    "forbidden",
    `a token may not ${action}, since that runs programs on the hub's machine.`,
    "Run earshot worktree there, or ask the human.",
  )
}

/** The line to run, for a name under `worktrees.commands` or a line as it is. */
export async function allowedCommand(call: Call, written: string): Promise<string> {
  const entries = Object.entries(call.settings.worktrees.commands)
  const entry = entries.find(([name]) => name === written.trim()) ?? entries.find(([, line]) => line === written.trim())
  // A name stands for what the file says, and an agent may have edited that, whoever is asking.
  const isAsTyped = !entry || entry[1] === written.trim()
  if (call.speaker.human && isAsTyped) return written
  if (entry && (await isTrusted(call, commandEntry(...entry)))) return entry[1]

  if (entry)
    throw new EarshotError(
      "forbidden",
      `the command ${quoted(entry[0])} in earshot.yaml is not trusted yet.`,
      "The human allows it with earshot trust.",
    )
  const known = entries.length > 0 ? ` It has ${listed(entries.map(([name]) => quoted(name)))}.` : ""
  throw new EarshotError(
    "forbidden",
    `an agent may start only the supported clients and the commands that the human has trusted, not ${quoted(written)}.`,
    `The human lists those under worktrees.commands in earshot.yaml, and runs earshot trust.${known}`,
  )
}

/** Programs that agents have started count together, or each could start others without end. */
export async function requireRoomForProgram(call: Call): Promise<void> {
  const { roster, speaker, settings } = call
  if (speaker.human) return
  if (speaker.paused)
    throw new EarshotError(
      "forbidden",
      `${speaker.name} is paused, so it can't start a program.`,
      "The human ends that with earshot resume.",
    )
  const wanted = settings.worktrees.limit
  const limit =
    wanted <= DEFAULT_PROGRAM_LIMIT || (await isTrusted(call, programLimitEntry(wanted)))
      ? wanted
      : DEFAULT_PROGRAM_LIMIT
  const running = (await madeWorktrees(call)).filter(
    ({ creator, program }) => !roster.get(creator).human && program && isStillRunning(program.pane.process),
  )
  if (running.length < limit) return
  throw new EarshotError(
    "forbidden",
    `agents have reached the limit of ${counted(limit, "program")} at once${running.length > 0 ? `: ${listed(running.map(({ name }) => name))}` : ""}.`,
    "Remove a worktree first. The human raises it with worktrees.limit in earshot.yaml, and earshot trust.",
  )
}

export function requireSayOverWorktree({ speaker, roster }: Call, { name, member, creator }: Made): void {
  const isOthers = speaker.id !== member
  if (isOthers && (speaker.human || speaker.id === creator || hasRole(speaker, ["lead", "anchor"]))) return
  throw new EarshotError(
    "forbidden",
    isOthers
      ? `only its creator, a lead, an anchor or a human may remove ${name}.`
      : `${speaker.name} can't remove the worktree that it runs in.`,
    `Ask ${roster.get(creator).name}.`,
  )
}
