import type * as z from "zod"
import { choice, durationSetting, fields, fraction, wholeNumber } from "../fields.js"
import { hasRequiredUrl, MODEL_ALIASES, modelFields, URL_REQUIRED, withModelDefaults } from "./model.js"

const model = fields(
  {
    ...modelFields,
    when: choice("a time to ask the model", ["unsure", "always"], { low: "unsure" }).default("unsure"),
    below: fraction.default(0.5),
    timeout: durationSetting("5s"),
  },
  { ...MODEL_ALIASES, model: "name" },
)
  .refine(hasRequiredUrl, URL_REQUIRED)
  .transform((written) => ({ ...written, ...withModelDefaults(written) }))

export const router = fields({
  window: durationSetting("2s"),
  silence: durationSetting("5m"),
  draft: durationSetting("2m"),
  tries: wholeNumber(1, 50).default(3),
  model: model.optional(),
}).prefault({})

export type RouterModel = z.output<typeof model>
