import type { Command } from "commander"
import { EarshotError } from "../../core/errors.js"
import { counted, listed, printable } from "../../core/text.js"
import { setAction } from "../helpers/command.js"
import { EXIT } from "../helpers/invocation.js"
import { confirm, printStderr } from "../helpers/terminal.js"

export function addArchiveCommands(earshot: Command): void {
  const exporting = earshot
    .command("export")
    .description("write the whole team to a file: a backup, or the way to another database")
  exporting.argument("<file>", "or - for standard output")
  setAction<[string]>(exporting, async (cli, [file]) => (await import("../actions/export.js")).exportTo(cli, file))

  const importing = earshot
    .command("import")
    .description("make this team from an export; it must have no mail and no tasks yet")
    .argument("<file>", "or - for standard input")
    .option("--database <url>", "postgres://… or sqlite (default: $EARSHOT_DATABASE_URL)")
  setAction<[string], { database?: string }>(importing, async (cli, [file], { database }) =>
    (await import("../actions/import.js")).importFrom(cli, file, database),
  )

  const erase = earshot
    .command("erase")
    .description("erase what one message or task says, or all that one member wrote, for good")
    .argument("[id]", "a message's or a task's")
    .option("--member <name>", "erase this member's messages, words in tasks, and profile")
  setAction<[string?], { member?: string }>(erase, async (cli, [message], { member }) => {
    if ((message === undefined) === (member === undefined))
      throw new EarshotError("usage", "give the id of a message or a task, or --member NAME, and only one of them.")
    const what = printable(message ?? `all that ${member} wrote`)
    if (!cli.json && !(await confirm(`Erase ${what}? This can't be undone.`))) {
      printStderr("Nothing was erased.")
      return EXIT.failed
    }
    return cli.callAndShow("erase", { message, member }, ({ messages, tasks }) => {
      if (messages + tasks === 0 && member === undefined) return `Nothing is left to erase of ${what}.`
      const parts = [counted(messages, "message"), ...(tasks > 0 ? [`words in ${counted(tasks, "task")}`] : [])]
      return `Erased ${listed(parts)}. Earlier exports, and whoever has read the words, keep their copies.`
    })
  })
}
