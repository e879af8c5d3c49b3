import type { Webhook } from "../../../contract/settings/webhooks.js"
import { formatBody } from "../../../contract/wording/frame.js"
import { linesOf, oneLine, truncate } from "../../../core/text.js"
import type { WebhookCall } from "./outbox.js"

// What each service is sent. All of it goes as JSON, so nobody's words come near a header.

/** It fits Discord's 2,000 characters, and in any script ntfy's 4,096 bytes. */
const LONGEST_TEXT = 1000

interface Wording {
  title: string
  /** An agent's words, or the hub's about them. */
  text: string
  /** How to deal with it. */
  advice: string
}

export function requestFor(call: WebhookCall, address: URL): { url: URL; body: string } {
  const format = call.webhook.format ?? formatAt(address)
  const url = new URL(address)
  // ntfy takes JSON at its root, with the topic inside.
  if (format === "ntfy") url.pathname = url.pathname.replace(/[^/]+\/?$/, "")
  return { url, body: JSON.stringify(SHAPES[format](wordingOf(call), call, address)) }
}

function formatAt({ hostname }: URL): NonNullable<Webhook["format"]> {
  if (hostname === "hooks.slack.com") return "slack"
  if (/(^|\.)discord(app)?\.com$/.test(hostname)) return "discord"
  return /^ntfy\./.test(hostname) ? "ntfy" : "json"
}

function wordingOf({ team, need, message }: WebhookCall): Wording {
  const whole = linesOf(message && message.via !== "hub" ? formatBody(message) : (message?.text ?? need.summary)).join(
    "\n",
  )
  return {
    title: `${oneLine(team, 60)}: ${need.kind.replace("_", " ")} from ${need.from}`,
    text: (whole.length > LONGEST_TEXT ? `${truncate(whole, LONGEST_TEXT - 1)}…` : whole).toWellFormed(),
    advice: message ? `earshot reply ${need.id} TEXT answers it.` : "earshot status has it.",
  }
}

const SHAPES = {
  slack({ title, text, advice }: Wording) {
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

  discord({ title, text, advice }: Wording) {
    // In a code block nothing is markup but the fence, which a space of no width takes apart.
    const block = `${title}\n\n${text}`.replace(/`(?=`)/g, "`\u200b")
    const SUPPRESS_EMBEDS = 4
    return {
      content: `\`\`\`\n${truncate(block, 1800)}\n\`\`\`\n${advice}`,
      allowed_mentions: { parse: [] },
      flags: SUPPRESS_EMBEDS,
    }
  },

  ntfy({ title, text, advice }: Wording, { need, message }: WebhookCall, { pathname }: URL) {
    const isPressing = need.kind === "permission" || message?.priority === "high" || message?.priority === "urgent"
    const topic = pathname.split("/").filter(Boolean).at(-1)
    return { topic, title, message: `${text}\n\n${advice}`, priority: isPressing ? 4 : 3, markdown: false }
  },

  json: (_: Wording, { team, need, message }: WebhookCall) => ({
    type: "needs_you",
    timestamp: need.since,
    data: { team, ...need, message },
  }),
}
