import type { Command } from "commander"
import { setAction, subcommand } from "../helpers/command.js"

const implementation = () => import("../actions/link-repositories.js")

export function addLinkCommands(earshot: Command): void {
  const link = subcommand(earshot, "link [path]", "make another repository part of the team; with none, list them")
    .option("--name <name>", "what the team calls it (default: its folder's name)")
    .option("--force", "set its own team aside until it is unlinked")
  setAction<[string | undefined], { name?: string; force?: boolean }>(link, async (cli, [path], options) =>
    (await implementation()).link(cli, path, options),
  )

  setAction<[string]>(subcommand(earshot, "unlink <path>", "undo that, by path or name"), async (cli, [path]) =>
    (await implementation()).unlink(cli, path),
  )
}
