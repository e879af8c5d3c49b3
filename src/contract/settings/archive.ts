import * as z from "zod"
import { parseDuration } from "../../core/duration.js"
import { asText } from "../../core/json.js"
import { asFlag, DURATION, tolerant } from "../fields.js"

/** How long finished mail is kept. Null for ever. */
export const retention = tolerant(
  z.number().min(1).nullable(),
  (value) => (asFlag(value) === false ? null : parseDuration(asText(value))),
  () => z.union([DURATION, z.literal([false, "off"])]),
).default(null)
