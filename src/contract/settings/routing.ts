import type * as z from "zod"
import { choice, fields, share, span, wholeNumber } from "../fields.js"
import { completeModel, hasAddress, modelFields, OTHER_MODEL_SPELLINGS, URL_NEEDED } from "./model.js"

const model = fields(
  {
    ...modelFields,
    when: choice("a time to ask the model", ["unsure", "always"], { low: "unsure" }).default("unsure"),
    below: share.default(0.5),
    timeout: span("5s"),
  },
  { ...OTHER_MODEL_SPELLINGS, model: "name" },
)
  .refine(hasAddress, URL_NEEDED)
  .transform((written) => ({ ...written, ...completeModel(written) }))

export const router = fields({
  window: span("2s"),
  silence: span("5m"),
  draft: span("2m"),
  tries: wholeNumber(1, 50).default(3),
  model: model.optional(),
}).prefault({})

export type RouterModel = z.output<typeof model>
