import { CAST, workersNamedIn } from "./cast.js"
import type { Stall } from "./ledger.js"
import type { Run } from "./run.js"
import { formatSeconds, isLate, neededNoHuman, outcomeOf, timeToNotice } from "./scores.js"

const MAX_SHOWN_IN_FULL = 3

function headline(run: Run, stall: Stall): string {
  const { worker, fault, causedAt, overAt, givenUpAt, humanActs } = stall
  const facts = [
    outcomeOf(stall),
    `noticed: ${formatSeconds(timeToNotice(stall))}`,
    overAt && `lasted ${formatSeconds((overAt - causedAt) / 1000)}`,
    humanActs > 0 && "the human acted",
    givenUpAt && "unstuck by hand",
  ]
  return `${run.ledger.stamp(causedAt)}  ${worker} (${CAST[worker].client}), ${fault.kind} (${fault.name}): ${facts.filter(Boolean).join(", ")}`
}

function story(run: Run, stall: Stall): string {
  const { worker, causedAt, overAt = Number.POSITIVE_INFINITY } = stall
  const entries = run.ledger.timeline.filter(
    ({ at, about }) => at >= causedAt && at <= overAt && workersNamedIn(about).includes(worker),
  )
  return `${headline(run, stall).trim()}\n${entries.map(({ line }) => line).join("\n")}\n`
}

/** The stalls that went wrong in any way, the first few with all that happened to their worker. */
export function describeMishaps(run: Run): string[] {
  const wrong = run.ledger.stalls.filter(
    (stall) =>
      stall.givenUpAt || !stall.overAt || isLate(stall) || (stall.fault.isRecoverable && !neededNoHuman(stall)),
  )
  return [
    ...wrong.map((stall, index) => (index < MAX_SHOWN_IN_FULL ? story : headline)(run, stall)),
    ...run.witness.unexplained.map(
      ({ at, member, cause }) =>
        `${run.ledger.stamp(at)}  the hub found ${member} stalled (${cause}), which wasn't caused`,
    ),
  ]
}

export function describeAllStalls(run: Run): string {
  const { stalls } = run.ledger
  return [...stalls.map((stall) => headline(run, stall)), "", ...stalls.map((stall) => story(run, stall))].join("\n")
}
