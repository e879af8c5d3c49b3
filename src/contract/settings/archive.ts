import * as z from "zod"
import { parseDuration } from "../../core/duration.js"
import { asText } from "../../core/json.js"
import { coerceFlag, DURATION, lenient } from "../fields.js"

/** How long finished mail is kept. Null keeps it for ever. */
export const retention = lenient(
  z.number().min(1).nullable(),
  (value) => (coerceFlag(value) === false ? null : parseDuration(asText(value))),
  () => z.union([DURATION, z.literal([false, "off"])]),
).default(null)
