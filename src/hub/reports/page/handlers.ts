import type { pageOperations } from "../../../contract/operations/page.js"
import type { Handlers } from "../../team/context.js"
import { activityHandler } from "./activity.js"
import { commitHandler } from "./commit.js"
import { conversationHandlers } from "./conversations.js"
import { memberCardsHandler } from "./member-cards.js"
import { newsHandler } from "./news.js"
import { overviewHandlers } from "./overview.js"
import { signInHandlers } from "./sign-in.js"
import { stalledAgentHandler } from "./stalled-agents.js"

export const pageHandlers: Handlers<typeof pageOperations> = {
  ...signInHandlers,
  ...overviewHandlers,
  ...conversationHandlers,
  commit: commitHandler,
  memberCards: memberCardsHandler,
  stalledAgent: stalledAgentHandler,
  news: newsHandler,
  activity: activityHandler,
}
