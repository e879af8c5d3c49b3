import { resolve } from "node:path"
import type { Command } from "commander"
import { listed, printable } from "../../core/text.js"
import { realPathOf } from "../../shared/local/location.js"
import { asDuration, setAction } from "../helpers/command.js"
import type { Invocation } from "../helpers/invocation.js"
import { viewReservations } from "../views/task.js"

/** As a shell would read them, from the current folder. A hub elsewhere takes them from the top of the worktree. */
function located({ finder }: Invocation, patterns: string[]): string[] {
  return finder.location
    ? patterns.map((pattern) => realPathOf(resolve(pattern)) + (pattern.endsWith("/") ? "/" : ""))
    : patterns
}

export function addReservationCommands(earshot: Command): void {
  const reserve = earshot
    .command("reserve")
    .description("reserve paths, folders or quoted globs; with none, list all")
    .argument("[patterns...]")
    .option("--for <duration>", "how long (default: 1h)", asDuration)
    .option("--task <id>", "it ends with this task (default: your active one)")
  setAction<[string[]], { for?: number; task?: string }>(reserve, async (cli, [patterns], options) => {
    if (patterns.length === 0) return cli.show(await cli.call("reservations", {}), viewReservations)
    return cli.show(
      await cli.call("reserve", { patterns: located(cli, patterns), for: options.for, task: options.task }),
      viewReservations,
    )
  })

  setAction<[string[]]>(
    earshot.command("release").description("end these reservations, or all of yours").argument("[patterns...]"),
    async (cli, [patterns]) =>
      cli.show(await cli.call("releaseFiles", { patterns: located(cli, patterns) }), ({ released }) =>
        released.length > 0
          ? printable(`Released ${listed(released.map(({ pattern }) => pattern))}.`)
          : "You hold no such reservation. earshot reserve lists them.",
      ),
  )
}
