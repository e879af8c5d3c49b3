import { messageSent } from "../../../contract/events/mail.js"
import { settingsApplied, trustChanged } from "../../../contract/events/team.js"
import { taskFinished } from "../../../contract/events/work.js"
import { type Reaction, reaction, type TimerHandlers } from "../../team/context.js"
import { notifyWorkers } from "../../team/team-services.js"
import { queueFinishedTask, queueSay } from "./news.js"
import { retryWebhooksNow, WEBHOOK_TIMER } from "./outbox.js"

export const webhookTimers: TimerHandlers = { [WEBHOOK_TIMER.kind]: async ({ tx }) => notifyWorkers(tx) }

export const webhookReactions: Reaction[] = [
  reaction(taskFinished, queueFinishedTask),
  reaction(messageSent, queueSay),
  reaction(settingsApplied, retryWebhooksNow),
  reaction(trustChanged, retryWebhooksNow),
]
