import type { Webhook } from "../../../contract/settings/webhooks.js"
import { oneLine, truncate } from "../../../core/text.js"
import { type Notification, toNotification } from "./notification.js"
import type { WebhookCall } from "./outbox.js"

// The request body for each service. All are JSON, so that nobody's words end up in a header.

/** Leaves room for the fences of the code block. */
const MAX_DISCORD_LENGTH = 1990

/** `link` is null only for a hub that serves no page. */
type Linked = Notification & { link: string | null }

export type Format = NonNullable<Webhook["format"]>

export interface WebhookRequest {
  format: Format
  url: URL
  body: string
}

/** `pageUrl` is where this hub serves its page, unless the webhook names another address for it. */
export function buildRequest(call: WebhookCall, address: URL, pageUrl: string | undefined): WebhookRequest {
  const { webhook, team, disclosure } = call
  const format = webhook.format ?? detectFormat(address)
  const url = new URL(address)
  // ntfy takes JSON only at its root URL, with the topic in the body.
  if (format === "ntfy") url.pathname = url.pathname.replace(/[^/]+\/?$/, "")
  // Otherwise Discord answers before it has saved the message, and reports no error if that fails.
  if (format === "discord") url.searchParams.set("wait", "true")
  const base = webhook.page ?? pageUrl
  const link = base === undefined ? null : new URL(disclosure.path, base).href
  const notification = { ...toNotification(team, disclosure), link }
  return { format, url, body: JSON.stringify(FORMATTERS[format](notification, call, address)) }
}

function detectFormat({ hostname }: URL): Format {
  if (hostname === "hooks.slack.com") return "slack"
  if (/(^|\.)discord(app)?\.com$/.test(hostname)) return "discord"
  return /^ntfy\./.test(hostname) ? "ntfy" : "json"
}

const FORMATTERS = {
  slack({ title, text, advice, link }: Linked) {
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
        // Slack refuses a block with no text.
        ...(text.trim() ? [{ type: "section", text: plain(text) }] : []),
        { type: "context", elements: [plain(advice)] },
        ...(link
          ? [{ type: "context", elements: [{ type: "mrkdwn", text: `<${link}|Open in earshot>`, verbatim: true }] }]
          : []),
      ],
    }
  },

  discord({ title, text, advice, link }: Linked) {
    // In a code block only a fence is markup, so runs of backticks are broken up with zero-width spaces.
    const block = `${title}\n\n${text}`.replace(/`(?=`)/g, "`\u200b")
    const after = `${advice.replaceAll("_", "\\_")}${link ? `\n<${link}>` : ""}`
    const room = Math.max(0, MAX_DISCORD_LENGTH - after.length)
    const SUPPRESS_EMBEDS = 4
    return {
      content: `\`\`\`\n${truncate(block, room)}\n\`\`\`\n${after}`,
      allowed_mentions: { parse: [] },
      flags: SUPPRESS_EMBEDS,
    }
  },

  ntfy({ title, text, advice, isUrgent, link }: Linked, _: WebhookCall, { pathname }: URL) {
    const topic = pathname.split("/").filter(Boolean).at(-1)
    const message = `${text}\n\n${advice}`
    return { topic, title, message, priority: isUrgent ? 4 : 3, markdown: false, ...(link && { click: link }) }
  },

  json: ({ link }: Linked, { team, disclosure: { type, timestamp, data } }: WebhookCall) => ({
    type,
    timestamp,
    data: { team, ...data, url: link },
  }),
}
