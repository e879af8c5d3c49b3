import { EVERYONE } from "../core/names.js"
import { asColumn } from "../store/tables.js"
import type { Command, Handlers } from "./context.js"
import { requireHuman, requireSayOver } from "./credentials.js"
import { paused, resumed } from "./events.schema.js"
import type { teamOperations } from "./operations.schema.js"

export const pauseHandlers: Pick<Handlers<typeof teamOperations>, "pause" | "resume"> = {
  pause: { run: (call, { name }) => setPaused(call, name, true) },
  resume: { run: (call, { name }) => setPaused(call, name, false) },
}

async function setPaused(call: Command, name: string | undefined, isPaused: boolean) {
  const { tx, roster, speaker } = call
  const named = name === undefined ? undefined : roster.find(name)
  const group = name === undefined || named ? undefined : roster.findGroup(name)
  if (name !== undefined && !named && !group) throw roster.unknown(name)
  requireSayOver(call, named, "pause others")
  if (named?.human) requireHuman(call, "pause a human")

  const isEveryone = name === undefined || group?.name === EVERYONE
  // Agents that join during a pause of the whole team start out paused.
  if (isEveryone) tx.team.paused = asColumn(isPaused)
  // The brake is for agents: people must still hear what needs them.
  const members = named
    ? [named]
    : (isEveryone ? roster.all : (group?.members ?? [])).filter((one) => !isPaused || !one.human)
  for (const member of members) {
    if (member.paused !== isPaused) await roster.save(tx, { ...member, paused: isPaused })
    tx.hinted.add(member.id)
  }
  tx.emit(
    isPaused ? paused : resumed,
    { actor: speaker },
    { member: isEveryone ? null : ((named ?? group)?.name ?? null) },
  )
  return { paused: isPaused, members: roster.active.filter((member) => member.paused).map((member) => member.name) }
}
