import type { Webhook } from "../../../contract/settings/webhooks.js"
import { formatBody } from "../../../contract/wording/frame.js"
import { linesOf, oneLine, truncate } from "../../../core/text.js"
import type { WebhookCall } from "./outbox.js"

// The request body for each service. All are JSON, so that nobody's words end up in a header.

/** Fits Discord's 2,000 characters, and in any script ntfy's 4,096 bytes. */
const MAX_TEXT_LENGTH = 1000

interface Notification {
  title: string
  /** Untrusted text, which each format must escape. */
  text: string
  /** The command that deals with the item. */
  advice: string
}

export function buildRequest(call: WebhookCall, address: URL): { url: URL; body: string } {
  const format = call.webhook.format ?? detectFormat(address)
  const url = new URL(address)
  // ntfy takes JSON only at its root URL, with the topic in the body.
  if (format === "ntfy") url.pathname = url.pathname.replace(/[^/]+\/?$/, "")
  return { url, body: JSON.stringify(FORMATTERS[format](toNotification(call), call, address)) }
}

function detectFormat({ hostname }: URL): NonNullable<Webhook["format"]> {
  if (hostname === "hooks.slack.com") return "slack"
  if (/(^|\.)discord(app)?\.com$/.test(hostname)) return "discord"
  return /^ntfy\./.test(hostname) ? "ntfy" : "json"
}

function toNotification({ team, need, message }: WebhookCall): Notification {
  const body = message && message.via !== "hub" ? formatBody(message) : (message?.text ?? need.summary)
  const whole = linesOf(body).join("\n")
  return {
    title: `${oneLine(team, 60)}: ${need.kind.replace("_", " ")} from ${need.from}`,
    text: (whole.length > MAX_TEXT_LENGTH ? `${truncate(whole, MAX_TEXT_LENGTH - 1)}…` : whole).toWellFormed(),
    advice: message ? `earshot reply ${need.id} TEXT answers it.` : "earshot status has it.",
  }
}

const FORMATTERS = {
  slack({ title, text, advice }: Notification) {
    // Slack reads mentions and links in angle brackets, in any kind of text.
    const escaped = (words: string) => words.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")
    const plain = (words: string, longest = 3000) => ({
      type: "plain_text",
      text: truncate(escaped(words), longest).replace(/&\w*$/, ""),
      emoji: false,
    })
    return {
      text: escaped(`${title}: ${oneLine(text, 200)}`),
      mrkdwn: false,
      parse: "none",
      unfurl_links: false,
      unfurl_media: false,
      blocks: [
        { type: "header", text: plain(title, 150) },
        { type: "section", text: plain(text) },
        { type: "context", elements: [plain(advice)] },
      ],
    }
  },

  discord({ title, text, advice }: Notification) {
    // In a code block only a fence is markup, so runs of backticks are broken up with zero-width spaces.
    const block = `${title}\n\n${text}`.replace(/`(?=`)/g, "`\u200b")
    const SUPPRESS_EMBEDS = 4
    return {
      content: `\`\`\`\n${truncate(block, 1800)}\n\`\`\`\n${advice}`,
      allowed_mentions: { parse: [] },
      flags: SUPPRESS_EMBEDS,
    }
  },

  ntfy({ title, text, advice }: Notification, { need, message }: WebhookCall, { pathname }: URL) {
    const isUrgent = need.kind === "permission" || message?.priority === "high" || message?.priority === "urgent"
    const topic = pathname.split("/").filter(Boolean).at(-1)
    return { topic, title, message: `${text}\n\n${advice}`, priority: isUrgent ? 4 : 3, markdown: false }
  },

  json: (_: Notification, { team, need, message }: WebhookCall) => ({
    type: "needs_you",
    timestamp: need.since,
    data: { team, ...need, message },
  }),
}
