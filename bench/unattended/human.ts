import type { Pending } from "../../src/contract/operations/reports.js"
import { WORKERS } from "./cast.js"
import type { Ledger } from "./ledger.js"
import { GO_AHEAD } from "./mail.js"
import type { Team } from "./team.js"
import { type Trouble, troublesIn } from "./troubles.js"

/** The human sees nothing but the needs-you list, and does at once what an item calls for. Each act is counted. */
export async function actOn(item: Pending, { windows, earshot }: Team, ledger: Ledger): Promise<void> {
  const remedies: Partial<Record<Trouble, (worker: string) => Promise<unknown>>> = {
    signIn(worker) {
      const stall = ledger.stallOf(worker)
      if (stall) stall.isMended = true
      return earshot(["resume", worker])
    },
    apiError: (worker) => earshot(["resume", worker]),
    ended: (worker) => earshot(["restart", worker]),
    dialog: (worker) => windows[worker].answerDialog(),
    hang: (worker) => windows[worker].interruptWith(GO_AHEAD),
    needsDecision: (worker) => earshot(["send", worker, GO_AHEAD]),
  }

  const isDialog = item.kind !== "stall" && WORKERS.includes(item.id)
  const troubles = isDialog ? [{ worker: item.id, trouble: "dialog" as const }] : troublesIn(item.summary)
  await Promise.all(
    troubles.map(async ({ worker, trouble }) => {
      const remedy = remedies[trouble]
      if (!remedy) return
      const stall = ledger.stallOf(worker, Date.parse(item.since))
      if (stall) stall.humanActs++
      ledger.humanActs++
      ledger.note(worker, `HUMAN acts on ${trouble}`)
      await remedy(worker).catch((error) => ledger.note(worker, `HUMAN failed: ${error}`))
    }),
  )
  if (item.kind === "escalation") await earshot(["reply", item.id, "I have seen to it."])
}
