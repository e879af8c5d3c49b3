import * as z from "zod"
import { pageSize, text } from "../fields.js"

export const paging = { limit: pageSize, cursor: text.optional() }

/** A page of items, newest first. `next` is the number of the event below which the next page begins. */
export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ entries: z.array(item), next: z.string().nullable() })
}
