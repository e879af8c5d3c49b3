import * as z from "zod"
import { parseDuration } from "../../core/duration.js"
import { asText } from "../../core/json.js"
import { alsoAccepts, choice, DURATION, fields, lenient, newName, text } from "../fields.js"
import { envVariableName, httpUrl } from "./model.js"

const VARIABLE = /^\$?\{?([A-Za-z_]\w{0,63})\}?$/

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
