import { resolve } from "node:path"
import type { Command } from "commander"
import { listed, printable } from "../../core/text.js"
import { realPathOf } from "../../shared/local/location.js"
import { asDuration, setAction, subcommand } from "../helpers/command.js"
import type { Invocation } from "../helpers/invocation.js"
import { viewReservations } from "../views/task.js"

/** Resolves patterns from the current folder, as a shell does. A hub elsewhere reads them from the worktree's top. */
function resolvePatterns({ finder }: Invocation, patterns: string[]): string[] {
  return finder.location
    ? patterns.map((pattern) => realPathOf(resolve(pattern)) + (pattern.endsWith("/") ? "/" : ""))
    : patterns
}

export function addReservationCommands(earshot: Command): void {
  const reserve = earshot
    .command("reserve [patterns...]")
    .description("reserve paths, folders or quoted globs; with none, list all")
    .option("--for <duration>", "how long (default: 1h)", asDuration)
    .option("--task <id>", "it ends with this task (default: your active one)")
  setAction<[string[]]>(reserve, (cli, [patterns], options) =>
    patterns.length === 0
      ? cli.callAndShow("reservations", {}, viewReservations)
      : cli.callAndShow("reserve", { ...options, patterns: resolvePatterns(cli, patterns) }, viewReservations),
  )

  const release = subcommand(earshot, "release [patterns...]", "end these reservations, or all of yours")
  setAction<[string[]]>(release, (cli, [patterns]) =>
    cli.callAndShow("releaseFiles", { patterns: resolvePatterns(cli, patterns) }, ({ released }) =>
      released.length > 0
        ? printable(`Released ${listed(released.map(({ pattern }) => pattern))}.`)
        : "You hold no such reservation. earshot reserve lists them.",
    ),
  )
}
