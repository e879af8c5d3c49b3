import * as z from "zod"
import { splitNames } from "../core/names.js"
import { duration, lenient, listOf, names, time } from "./fields.js"
import { kind } from "./message.js"

const kindList = listOf(kind)
const kinds = lenient<typeof kindList, string | string[]>(kindList, (value) =>
  typeof value === "string" ? splitNames(value) : value,
)

export const tokenOptions = {
  to: names.optional().describe("The members, groups and rooms that it may write to. By default all."),
  kinds: kinds.optional().describe("The kinds of message that it may send. By default all."),
  expires: duration.optional(),
}

export const tokenView = z
  .object({
    id: z.string().describe("The start of its SHA-256, which is no secret."),
    member: z.string(),
    type: z.enum(["token", "invitation", "browser"]),
    to: z.array(z.string()).nullable().describe("Null if it may write to anyone."),
    kinds: z.array(z.string()).nullable().describe("Null if it may send any kind."),
    createdAt: time,
    expiresAt: time.nullable(),
  })
  .meta({ id: "Token" })

export type TokenView = z.output<typeof tokenView>
