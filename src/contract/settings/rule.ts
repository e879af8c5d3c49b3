import * as z from "zod"
import { alsoAccepts, fields, flag, label, lenient, listOf, names } from "../fields.js"
import { kind, mode, priority, tag } from "../message.js"

const phrases = listOf(label(200), 1000)

const when = fields(
  {
    from: names.optional(),
    to: names.optional(),
    kind: listOf(kind).optional(),
    tag: listOf(tag).optional(),
    contains: phrases.optional(),
    with: phrases.optional(),
  },
  { kinds: "kind", tags: "tag" },
)

const action = fields(
  {
    priority: priority.optional(),
    copy: names.default([]),
    wake: names.default([]),
    tag: listOf(tag).default([]),
    mode: mode.optional(),
    retain: flag.optional(),
    deny: lenient(
      label(500).optional(),
      (value) => {
        if (typeof value !== "boolean") return value
        return value ? "no reason is given" : undefined
      },
      alsoAccepts(z.boolean()),
    ).optional(),
  },
  { tags: "tag" },
)

export const rule = fields({
  name: label(100).optional(),
  when: when.prefault({}),
  // biome-ignore lint/suspicious/noThenProperty: the settings call it that, and it is no function
  then: action.refine(
    (given) => Object.values(given).flat().length > 0,
    "this rule does nothing. Say what it should do under then.",
  ),
})

export type Rule = z.output<typeof rule>
