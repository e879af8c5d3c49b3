import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import type { Command } from "commander"
import { EarshotError } from "../../core/errors.js"
import { printable } from "../../core/text.js"
import { findRepository, SETTINGS_FILE } from "../../shared/local/location.js"
import { SETTINGS_TEMPLATE, starterSettings } from "../actions/settings-template.js"
import { setAction, subcommand } from "../helpers/command.js"

interface Options {
  starter?: boolean
  model?: string | true
  url?: string
  key?: string
}

const DEFAULT_MODEL = "claude-sonnet-4-5"

export function addInitCommand(earshot: Command): void {
  const init = subcommand(earshot, "init", `write an ${SETTINGS_FILE} to start from`)
    .option("--starter", "with a team: Ralph, Ira and Tess, and a buffer for each")
    .option("--model [name]", `that team, run by the hub on a model (default: ${DEFAULT_MODEL})`)
    .option("--url <url>", "the model's OpenAI-compatible address, if it isn't Anthropic's")
    .option("--key <variable>", "the variable that holds its key")
  setAction<[], Options>(init, async (cli, _, options) => {
    const path = join(findRepository(process.cwd())?.mainWorktree ?? process.cwd(), SETTINGS_FILE)
    const run = runSettingFrom(options)
    const isTeam = options.starter || run !== undefined
    const wanted = isTeam ? starterSettings(run) : SETTINGS_TEMPLATE
    const found = existsSync(path) ? readFileSync(path, "utf8") : null
    const isUnedited = found === SETTINGS_TEMPLATE || (run !== undefined && found === starterSettings())
    const created = found === null || (isUnedited && found !== wanted)
    if (isTeam && !created && found !== wanted) {
      throw new EarshotError(
        "conflict",
        `${path} is there already, and was left as it is.`,
        "Move it away, run this again, and copy back what you want to keep.",
      )
    }
    if (created) writeFileSync(path, wanted)
    const next = run
      ? '\nearshot trust lets the hub run the team. Then try: earshot ask ralph "What can you do?"'
      : "\nWith a model's key, earshot init --model makes it a live team to talk to."
    await cli.show({ path, created }, () =>
      created
        ? `Wrote ${printable(path)}.${isTeam ? next : ""}`
        : `${printable(path)} is there already, and was left as it is.`,
    )
  })
}

function runSettingFrom({ model, url, key }: Options): Record<string, string> | undefined {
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
