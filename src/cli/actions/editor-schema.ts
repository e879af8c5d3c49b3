import * as z from "zod"
import { inputSchemaOf } from "../../contract/fields.js"
import { settings } from "../../contract/settings.js"

/** A JSON Schema of earshot.yaml, for editors. The hub also accepts other letter case, and checks more. */
export function editorSchema(): object {
  return { $schema: "http://json-schema.org/draft-07/schema#", title: "earshot.yaml", ...convert(settings) }
}

function convert(schema: z.ZodType): object {
  const { $schema, ...converted } = z.toJSONSchema(schema, {
    target: "draft-7",
    io: "input",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      const written = inputSchemaOf(zodSchema)
      // Defaults are dropped, since they are in the parsed form, where 30m is 1800000.
      for (const keyword of written ? Object.keys(jsonSchema) : ["default", "orOne"]) delete jsonSchema[keyword]
      if (written) Object.assign(jsonSchema, convert(written))
    },
  })
  return converted
}
