import * as z from "zod"
import { fields, key } from "../fields.js"
import type { Operations } from "../operation.js"

export const signInOperations = {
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
