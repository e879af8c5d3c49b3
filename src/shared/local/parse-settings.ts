import { dirname, join } from "node:path"
import type { Voice } from "../../contract/settings/voice.js"
import { isVoiceFile, voice } from "../../contract/settings/voice.js"
import type { DataCheck, Settings } from "../../contract/settings.js"
import { settings } from "../../contract/settings.js"
import { errorCode, errorMessage } from "../../core/errors.js"
import { quoted } from "../../core/text.js"
import { parseYaml } from "./yaml-file.js"

/** Reads the text of a settings file. `readBeside` gives the text of a file that it names. */
export async function parseSettings(
  source: string,
  file: string,
  readBeside: (path: string) => string,
): Promise<Settings> {
  const { value, problemAt } = parseYaml(settings, source, file)

  const dataChecks = new Map<string, DataCheck>()
  for (const [kind, { schema }] of Object.entries(value.kinds)) {
    const { compileDataCheck } = await import("./data-check.js")
    try {
      dataChecks.set(kind, compileDataCheck(schema))
    } catch (cause) {
      throw problemAt(["kinds", kind, "schema"], `the schema for ${kind} is not valid: ${errorMessage(cause)}.`)
    }
  }

  const voices = new Map<string, Voice>()
  for (const [name, { voice: path }] of Object.entries(value.members)) {
    if (path === undefined || !isVoiceFile(path) || voices.has(path)) continue
    let text: string
    try {
      text = readBeside(path)
    } catch (cause) {
      const why = errorCode(cause) === "ENOENT" ? "there is no such file." : errorMessage(cause)
      throw problemAt(["members", name, "voice"], `the voice ${quoted(path)} can't be read: ${why}`)
    }
    voices.set(path, parseYaml(voice, text, join(dirname(file), path)).value)
  }
  return { ...value, dataChecks, voices }
}
