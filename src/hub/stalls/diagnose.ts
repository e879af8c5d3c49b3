import { isDown } from "../team/launch-state.js"
import type { Agent } from "./agents.js"
import { dialog } from "./causes/dialog.js"
import { ended } from "./causes/ended.js"
import { failing } from "./causes/failures.js"
import { findRings } from "./causes/rings.js"
import { silent } from "./causes/silent.js"
import { findStandstill } from "./causes/standstill.js"
import { stopped } from "./causes/stopped.js"
import { agentOf, type Check } from "./context.js"
import type { Case, Diagnosis } from "./diagnosis.js"

// Each file in causes/ knows one cause of a stall. This one chooses among them, since an agent has one stall at most.

/**
 * The stalls that hold now, and those that the clock has yet to start. Each agent's own evidence comes first, and then
 * the deadlocks, which take several agents.
 */
export async function diagnoseTeam(check: Check): Promise<{ cases: Case[]; coming: Diagnosis[] }> {
  const diagnoses = new Map<number, Diagnosis>()
  for (const [id, agent] of check.agents) {
    const diagnosis = await diagnoseAgent(check, agent)
    if (diagnosis) diagnoses.set(id, diagnosis)
  }
  for (const [id, ring] of await findRings(check)) {
    const own = diagnoses.get(id)
    if (!own || own.cause === "stopped" || !hasBegun(check, own)) diagnoses.set(id, ring)
  }
  // Everyone at work has a silence ahead, which says nothing yet.
  const others = [...diagnoses].filter(([, one]) => one.cause !== "silent" || hasBegun(check, one))
  for (const [id, standstill] of await findStandstill(check, new Set(others.map(([id]) => id))))
    diagnoses.set(id, standstill)

  const cases = [...diagnoses]
    .filter(([, diagnosis]) => hasBegun(check, diagnosis))
    .map(([id, diagnosis]) => ({ agent: agentOf(check, id), diagnosis }))
  return { cases, coming: [...diagnoses.values()].filter((diagnosis) => !hasBegun(check, diagnosis)) }
}

/** The first cause that holds now, or else the one that will hold soonest. */
async function diagnoseAgent(check: Check, agent: Agent): Promise<Diagnosis | undefined> {
  const found = (await causesOf(check, agent)).filter((one) => one !== null)
  // One that is still ahead may take the place of one that holds, as when a try after an error hangs.
  for (const { startsAt = 0 } of found) check.schedule.checkAt(startsAt)
  const startOf = ({ startsAt = 0 }: Diagnosis) => Math.max(check.tx.now, startsAt)
  return found.toSorted((a, b) => startOf(a) - startOf(b))[0]
}

async function causesOf(check: Check, agent: Agent): Promise<(Diagnosis | null)[]> {
  if (isDown(agent.member) && agent.presence.state !== "idle") return []
  const { wasDown, expectedBy = 0 } = agent.member.turns.exit ?? {}
  if (wasDown && !check.schedule.hasCome(expectedBy)) return []
  if (agent.member.paused) return [dialog(agent)]
  if (agent.member.rest) return [dialog(agent), await failing(check, agent)]
  return [
    dialog(agent),
    ended(check, agent),
    await silent(check, agent),
    await failing(check, agent),
    await stopped(check, agent),
  ]
}

function hasBegun({ schedule }: Check, { startsAt = 0 }: Diagnosis): boolean {
  return schedule.hasCome(startsAt)
}
