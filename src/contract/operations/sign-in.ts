import * as z from "zod"
import { fields, key, text, time, wholeNumber } from "../fields.js"
import type { Operations } from "../operation.js"

const phoneRequest = {
  host: text
    .refine(
      (host) => z.union([z.ipv4(), z.ipv6()]).safeParse(host).success,
      "host must be one of this machine's IP addresses, as in 192.168.1.20. A name goes in url.",
    )
    .optional(),
  port: wholeNumber(1, 65_535).optional(),
  url: text
    .refine(
      (url) => /^https?:/i.test(url) && URL.canParse(url) && new URL(url).href === `${new URL(url).origin}/`,
      "url must be the http or https address that the phone opens, with no path, as in https://earshot.example.com.",
    )
    .transform((url) => new URL(url).origin)
    .optional(),
}

const phone = z.object({
  url: z.string().describe("What the phone opens."),
  listensOn: z.string(),
  until: time,
  problem: z.string().nullable().describe("Why the hub isn't listening there just now."),
})

export type Phone = z.output<typeof phone>
export type PhoneRequest = z.output<z.ZodObject<typeof phoneRequest>>

export const signInOperations = {
  openPhone: {
    summary: "Serve the page, and nothing else, at an address that a phone can reach. For the local human.",
    route: "POST /v1/phone/open",
    access: "local",
    input: fields({ ...phoneRequest, key }),
    output: z.object({ phone, others: z.array(z.string()) }),
  },
  closePhone: {
    summary: "Stop serving the page to phones. For the local human.",
    route: "POST /v1/phone/close",
    access: "local",
    input: fields({ key }),
    output: z.object({ closed: phone.nullable() }),
  },
  signInLink: {
    summary: "A link that signs a browser in to the page, once, as the caller.",
    route: "POST /v1/sign-in-links",
    access: "human",
    input: fields({ key }),
    output: z.object({ url: z.string() }),
  },
  signIn: {
    summary: "Swap the code of a link for the value of a cookie.",
    route: "POST /v1/page/sign-in",
    access: "page",
    input: fields({ code: z.string() }),
    output: z.object({ cookie: z.string() }),
  },
  signOut: {
    summary: "Make a cookie worthless.",
    route: "POST /v1/page/sign-out",
    access: "page",
    input: fields({ cookie: z.string() }),
    output: z.object({}),
  },
} satisfies Operations
