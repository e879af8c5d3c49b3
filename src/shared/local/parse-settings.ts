import { dirname, join } from "node:path"
import { isVoiceFile, type Voice, voice } from "../../contract/settings/voice.js"
import { type DataCheck, type Settings, settings } from "../../contract/settings.js"
import { errorCode, errorMessage } from "../../core/errors.js"
import { quoted } from "../../core/text.js"
import { parseYaml } from "./yaml-file.js"

/** Parses the text of a settings file. `readNamedFile` returns the text of a file that the settings name. */
export async function parseSettings(
  source: string,
  file: string,
  readNamedFile: (path: string) => string,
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
      text = readNamedFile(path)
    } catch (cause) {
      const why = errorCode(cause) === "ENOENT" ? "there is no such file." : errorMessage(cause)
      throw problemAt(["members", name, "voice"], `the voice ${quoted(path)} can't be read: ${why}`)
    }
    voices.set(path, parseYaml(voice, text, join(dirname(file), path)).value)
  }
  return { ...value, dataChecks, voices }
}
