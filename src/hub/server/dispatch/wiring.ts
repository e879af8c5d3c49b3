import type { operations } from "../../../contract/operations.js"
import { eraseHandler } from "../../archive/erase.js"
import { retentionReactions, retentionTimers } from "../../archive/retention.js"
import { briefingHandlers, briefingReactions } from "../../briefing/handlers.js"
import { checkRef } from "../../briefing/ref-stage.js"
import { characterHandlers, characterTimers } from "../../character/handlers.js"
import { characterReactions } from "../../character/reactions.js"
import { redirectToBuffers } from "../../character/stand-ins.js"
import { lockoutReactions, lockoutTimers, noteLockedOut } from "../../guests/lockout.js"
import { withGuestRules } from "../../guests/rules.js"
import { hostedReactions } from "../../hosted/handlers.js"
import { launchHandlers, launchReactions } from "../../launches/handlers.js"
import { trackReply } from "../../mail/answers.js"
import type { Stage } from "../../mail/draft.js"
import { mailHandlers, mailReactions, mailTimers } from "../../mail/handlers.js"
import { send } from "../../mail/send.js"
import { limitChain } from "../../mail/stages/chain-limit.js"
import { applyKindDefaults } from "../../mail/stages/kind-defaults.js"
import { notePauses } from "../../mail/stages/pauses.js"
import { resolveRecipients } from "../../mail/stages/recipients.js"
import { applyRules } from "../../mail/stages/rules.js"
import { applyUrgency } from "../../mail/stages/urgency.js"
import { applyTokenLimits } from "../../mail/token-limits.js"
import { overlapReactions, overlapsHandler } from "../../overlaps/handlers.js"
import { standupReactions } from "../../reports/daily-standup.js"
import { reportHandlers, reportTimers } from "../../reports/handlers.js"
import { pageHandlers } from "../../reports/page/handlers.js"
import { peekHandler } from "../../reports/peek.js"
import { answerStatusQuestion } from "../../reports/status-answer.js"
import { webhookReactions, webhookTimers } from "../../reports/webhooks/handlers.js"
import { repositoryHandlers } from "../../repositories/handlers.js"
import { routingHandlers, routingReactions, routingTimers } from "../../routing/handlers.js"
import { preserveSendOrder, routePost, trackRoomReply } from "../../routing/stages.js"
import { dialogHandlers, dialogReactions } from "../../sessions/dialogs/handlers.js"
import { sessionHandlers, sessionReactions } from "../../sessions/handlers.js"
import { stallReactions, stallTimers } from "../../stalls/handlers.js"
import { startupHandlers } from "../../startup/handlers.js"
import type { Handlers, Reaction, SendMessage, TimerHandlers } from "../../team/context.js"
import { memberHandlers } from "../../team/member-handlers.js"
import { pauseHandlers } from "../../team/pause.js"
import { settingsHandlers } from "../../team/stored-settings.js"
import { tokenHandlers } from "../../team/token-handlers.js"
import { trustHandlers } from "../../team/trust.js"
import { turnHandlers, turnReactions, turnTimers } from "../../turns/handlers.js"
import { usageHandlers, usageReactions } from "../../usage/handlers.js"
import { checkReactions, checkTimers } from "../../work/checking/reactions.js"
import { applyDiscipline } from "../../work/discipline.js"
import { hideTasksFromGuests } from "../../work/guest-visibility.js"
import { workHandlers, workReactions, workTimers } from "../../work/handlers.js"

// Where the folders of the hub plug in. The type of `handlers` requires one for each operation of the contract.

/** What every message goes through, in this order. */
const stages: Stage[] = [
  applyKindDefaults,
  checkRef,
  resolveRecipients,
  hideTasksFromGuests,
  applyTokenLimits,
  trackReply,
  answerStatusQuestion,
  trackRoomReply,
  routePost,
  redirectToBuffers,
  applyRules,
  applyDiscipline,
  applyUrgency,
  limitChain,
  notePauses,
  noteLockedOut,
  preserveSendOrder,
]

export const sendMessage: SendMessage = (sending, envelope, mode, key) => send(sending, envelope, stages, mode, key)

export const handlers: Handlers<typeof operations> = withGuestRules({
  ...mailHandlers,
  ...turnHandlers,
  ...workHandlers,
  ...memberHandlers,
  ...sessionHandlers,
  ...dialogHandlers,
  ...pauseHandlers,
  ...tokenHandlers,
  ...trustHandlers,
  ...settingsHandlers,
  ...repositoryHandlers,
  ...briefingHandlers,
  ...launchHandlers,
  ...startupHandlers,
  ...pageHandlers,
  ...characterHandlers,
  ...routingHandlers,
  ...reportHandlers,
  ...usageHandlers,
  peek: peekHandler,
  overlaps: overlapsHandler,
  erase: eraseHandler,
})

export const reactions: Reaction[] = [
  ...routingReactions,
  ...mailReactions,
  ...characterReactions,
  ...workReactions,
  ...checkReactions,
  ...sessionReactions,
  ...dialogReactions,
  ...standupReactions,
  ...turnReactions,
  ...usageReactions,
  ...hostedReactions,
  ...launchReactions,
  ...briefingReactions,
  ...overlapReactions,
  ...stallReactions,
  ...webhookReactions,
  ...retentionReactions,
  ...lockoutReactions,
]

export const timers: TimerHandlers = {
  ...mailTimers,
  ...routingTimers,
  ...characterTimers,
  ...reportTimers,
  ...workTimers,
  ...checkTimers,
  ...turnTimers,
  ...stallTimers,
  ...webhookTimers,
  ...retentionTimers,
  ...lockoutTimers,
}
