import * as z from "zod"
import { shownMessage } from "./message.js"

/** A message with everything that the web page shows around it. */
export const entry = z.object({
  ...shownMessage.shape,
  seq: z.int(),
  isCut: z.boolean().describe("Its text or data is too long for a list. `show` has the whole."),
  inReplyTo: z.object({ from: z.string(), summary: z.string() }).nullable(),
})

export type Entry = z.output<typeof entry>
