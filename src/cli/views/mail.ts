import { enclosingSession } from "../../agent/sdk/caller-location.js"
import type { Message } from "../../contract/message.js"
import { frameMessages, frameOptionsFor } from "../../contract/wording/frame.js"
import type { Invocation } from "../helpers/invocation.js"
import { viewMessages } from "./message.js"

interface MailView {
  /** Take only what fits into a model's context. */
  forModel?: true
  view(messages: readonly Message[]): string
}

/**
 * Chooses how to print mail that is confirmed once printed. A coding client truncates long shell output, so a connected
 * agent gets what its MCP tools would give it. As JSON, it gets as many whole messages as fit.
 */
export async function mailViewFor(cli: Invocation): Promise<MailView> {
  const me = enclosingSession(process.env) ? await cli.call("me", {}) : undefined
  if (!me?.client) return { view: viewMessages }
  return { forModel: true, view: (messages) => frameMessages(messages, frameOptionsFor(me)) }
}
