import { type Command, Option } from "commander"
import { DEFAULT_MODEL } from "../../contract/default-model.js"
import { SETTINGS_FILE } from "../../shared/local/location.js"
import type { InitOptions } from "../actions/init/init.js"
import { setAction, subcommand } from "../helpers/command.js"

export function addInitCommand(earshot: Command): void {
  const team = new Option("--team", "with a lead, three workers and a reviewer, on the coding clients that you have")
  const init = subcommand(earshot, "init", `write an ${SETTINGS_FILE} to start from`)
    .addOption(team.conflicts(["starter", "model", "url", "key"]))
    .option("--starter", "with a team: Ralph, Ira and Tess, and a buffer for each")
    .option("--model [name]", `that team, run by the hub on a model (default: ${DEFAULT_MODEL})`)
    .option("--url <url>", "the model's OpenAI-compatible address, if it is neither Anthropic's nor OpenAI's")
    .option("--key <variable>", "the variable that holds its key")
  setAction<[], InitOptions>(init, async (cli, _, options) =>
    (await import("../actions/init/init.js")).init(cli, options),
  )
}
