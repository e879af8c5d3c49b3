import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { DEFAULT_MODEL } from "../../../contract/default-model.js"
import { EarshotError } from "../../../core/errors.js"
import { printable } from "../../../core/text.js"
import { readPointer } from "../../../shared/local/link-files.js"
import { findRepository, locateTeam, SETTINGS_FILE } from "../../../shared/local/location.js"
import type { Invocation } from "../../helpers/invocation.js"
import { codingTeam } from "./coding-team.js"
import { SETTINGS_TEMPLATE, type Start, starterSettings } from "./settings-template.js"

export interface InitOptions {
  team?: boolean
  starter?: boolean
  model?: string | true
  url?: string
  key?: string
}

export async function init(cli: Invocation, options: InitOptions): Promise<void> {
  const repository = findRepository(process.cwd())
  const isLinked = repository && readPointer(repository.commonDir)
  const root = isLinked ? locateTeam(process.cwd(), process.env).root : (repository?.mainWorktree ?? process.cwd())
  const path = join(root, SETTINGS_FILE)
  const team = options.team ? await codingTeam(root, process.env) : starterTeam(options)
  const wanted = team?.settings ?? SETTINGS_TEMPLATE
  const found = existsSync(path) ? readFileSync(path, "utf8") : null
  const isUnedited = found === SETTINGS_TEMPLATE || (options.model !== undefined && found === starterSettings())
  const created = found === null || (isUnedited && found !== wanted)
  if (team && !created && found !== wanted) {
    throw new EarshotError(
      "conflict",
      `${path} is there already, and was left as it is.`,
      "Move it away, run this again, and copy back what you want to keep.",
    )
  }
  if (created) writeFileSync(path, wanted)
  await cli.show({ path, created }, () =>
    created
      ? [`Wrote ${printable(path)}.`, ...(team?.summary ?? [])].join("\n")
      : `${printable(path)} is there already, and was left as it is.`,
  )
}

function starterTeam(options: InitOptions): Start | null {
  const run = runSettingFrom(options)
  if (!run && !options.starter) return null
  const next = run
    ? 'earshot trust lets the hub run the team. Then try: earshot ask ralph "What can you do?"'
    : "With a model's key, earshot init --model makes it a live team to talk to."
  return { settings: starterSettings(run), summary: [next] }
}

function runSettingFrom({ model, url, key }: InitOptions): Record<string, string> | undefined {
  const refuse = (message: string) => new EarshotError("usage", message)
  if (typeof model !== "string" && url !== undefined)
    throw refuse("--url needs the name of a model there, as in --model llama3.")
  if (model === undefined && key !== undefined) throw refuse("--key needs --model.")
  if (model === undefined) return undefined
  if (url !== undefined && !(/^https?:\/\/[^\s@]+$/i.test(url) && URL.canParse(url)))
    throw refuse("--url must be an http or https address, with no password in it.")
  // The value may be the key itself, so it is neither written to the file nor repeated in the error.
  if (key !== undefined && !/^[A-Z_][A-Z0-9_]{0,63}$/.test(key))
    throw refuse("--key takes the name of the variable that holds the key, as in OPENAI_API_KEY, with no $ in front.")
  return { model: model === true || !model.trim() ? DEFAULT_MODEL : model, ...(url && { url }), ...(key && { key }) }
}
