import { enclosingSession } from "../../agent/sdk/caller-location.js"
import type { Message } from "../../contract/message.js"
import { type FrameOptions, frameMessages, frameOptionsFor } from "../../contract/wording/frame.js"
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
  const frame = await modelFrameFor(cli)
  if (!frame) return { view: viewMessages }
  return { forModel: true, view: (messages) => frameMessages(messages, { ...frame, now: Date.now() }) }
}

/** How to frame the output, if a connected agent has run this command. */
export async function modelFrameFor(cli: Invocation): Promise<FrameOptions | undefined> {
  const me = enclosingSession(process.env) ? await cli.call("me", {}) : undefined
  return me?.client ? frameOptionsFor(me) : undefined
}
