import * as z from "zod"
import { parseDuration } from "../../core/duration.js"
import { asText } from "../../core/json.js"
import { alsoAccepts, choice, DURATION, fields, lenient, namesOf, newName, text } from "../fields.js"
import { envVariableName, httpUrl } from "./model.js"

const VARIABLE = /^\$?\{?([A-Za-z_]\w{0,63})\}?$/

const event = choice("an event", ["needs_you", "task_done", "task_failed", "say"], {
  done: "task_done",
  finished: "task_done",
  failed: "task_failed",
})

const webhook = lenient(
  fields(
    {
      url: text.refine(
        (url) => VARIABLE.test(url) || httpUrl.safeParse(url).success,
        "url must be an http or https address with no password in it, or a variable that holds one, as in $SLACK_WEBHOOK.",
      ),
      format: choice("a format", ["slack", "discord", "ntfy", "json"]).optional(),
      key: envVariableName("key", "NTFY_TOKEN").optional(),
      secret: envVariableName("secret", "WEBHOOK_SECRET").optional(),
      after: lenient(
        z.number(),
        (value) => (value === 0 ? 0 : parseDuration(asText(value))),
        () => z.union([z.literal(0), DURATION]),
      ).default(0),
      // These two have no default here, since trust is in the parsed entry, and one that lacks them must keep it.
      events: namesOf(event)
        .refine(
          ({ length }) => length > 0,
          "events must name at least one of needs_you, task_done, task_failed and say.",
        )
        .optional(),
      page: text
        .refine(
          (url) => httpUrl.safeParse(url).success && new URL(url).href === `${new URL(url).origin}/`,
          "page must be the http or https address of the hub's page, with no path, as in https://earshot.example.com.",
        )
        .optional(),
    },
    { shape: "format", type: "format", token: "key" },
  ),
  (value) => (typeof value === "string" ? { url: value } : value),
  alsoAccepts(z.string()),
).transform(({ url, ...rest }) => {
  const variable = VARIABLE.exec(url)?.[1]
  return { ...rest, url: variable ? undefined : url, variable }
})

// In a list, each webhook is named by its position.
export const webhooks = lenient(
  z.record(newName, webhook),
  (value) => (Array.isArray(value) ? Object.fromEntries(value.map((one, index) => [index + 1, one])) : value),
  alsoAccepts(z.array(webhook)),
).default({})

export type Webhook = z.output<typeof webhook>
export type WebhookEvent = z.output<typeof event>
