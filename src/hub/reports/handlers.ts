import type { reportOperations } from "../../contract/operations/reports.js"
import { refreshConflicts } from "../overlaps/handlers.js"
import { guestOf } from "../team/access.js"
import type { Handlers, TimerHandlers } from "../team/context.js"
import { updateUsage } from "../usage/handlers.js"
import { EXPIRY_TIMER, expireReservations } from "../work/reservations.js"
import { auditHandler } from "./audit.js"
import { STANDUP_TIMER, sendStandup } from "./daily-standup.js"
import { buildStandup } from "./standup.js"
import { viewStatus } from "./status.js"
import { verifyHandler } from "./verify.js"
import { wakesHandler } from "./wakes.js"

export const reportHandlers: Handlers<typeof reportOperations> = {
  status: { prepare: (context) => Promise.all([context.pollClients(), refreshConflicts(context)]), run: viewStatus },
  standup: {
    prepare: (context) => Promise.all([updateUsage(context), refreshConflicts(context)]),
    run: (call) => buildStandup(call, guestOf(call)),
  },
  wakes: wakesHandler,
  audit: auditHandler,
  verify: verifyHandler,
}

export const reportTimers: TimerHandlers = {
  [STANDUP_TIMER.kind]: sendStandup,
  [EXPIRY_TIMER.kind]: expireReservations,
}
