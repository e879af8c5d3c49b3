import { Ajv } from "ajv"
import { Ajv2020 } from "ajv/dist/2020.js"
import { fullFormats } from "ajv-formats/dist/formats.js"
import type { DataCheck } from "../../contract/settings.js"
import { asText } from "../../core/json.js"

/** Compiles a JSON Schema: 2020-12, or draft 7 where `$schema` says so. A misspelt keyword is an error. */
export function compileDataCheck(schema: Record<string, unknown>): DataCheck {
  const Validator = asText(schema.$schema).includes("draft-07") ? Ajv : Ajv2020
  const ajv = new Validator({ formats: fullFormats, strictTypes: false, strictTuples: false, logger: false })
  const validate = ajv.compile(schema)
  return (data) => {
    if (validate(data)) return null
    const [error] = validate.errors ?? []
    const detail = error?.params.allowedValues ?? error?.params.additionalProperty
    return `data${error?.instancePath.replaceAll("/", ".")} ${error?.message}${detail ? `: ${JSON.stringify(detail)}` : ""}`
  }
}
