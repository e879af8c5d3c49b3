import type { Command } from "commander"
import { followEvents } from "../../agent/sdk/client.js"
import { messageSent } from "../../contract/events/mail.js"
import { EarshotError } from "../../core/errors.js"
import { counted } from "../../core/text.js"
import { asWholeNumber, setAction, subcommand, withLimit } from "../helpers/command.js"
import { EXIT } from "../helpers/invocation.js"
import { print, printStderr } from "../helpers/terminal.js"
import { viewEvent } from "../views/event.js"
import { viewMessage } from "../views/message.js"

type WatchOptions = { after?: number; speak?: boolean; notify?: boolean }

const asEventNumber = asWholeNumber(0, Number.MAX_SAFE_INTEGER)

export function addAuditCommands(earshot: Command): void {
  const watch = earshot
    .command("watch")
    .description("follow the log live, and hear what agents say; with --json, one event to a line")
    .option("--after <n>", "start after the event with this number, not from now", asEventNumber)
    .option("--speak", "speak each say with the system's voice")
    .option("--notify", "show each say as a desktop notification")
  setAction<[], WatchOptions>(watch, async (cli, _, { after, speak, notify }) => {
    const announce = speak || notify ? (await import("../actions/announcer.js")).announcer({ speak, notify }) : null
    const { cursor: now } = await cli.call("audit", { limit: 1, listening: true })
    if (!cli.json) printStderr("Watching. Press Ctrl+C to stop.")
    for await (const event of followEvents(cli, { after: after ?? now, listening: true })) {
      const isMessage = event.type === messageSent.name
      const message = () => cli.call("show", { id: event.message ?? "" })
      if (cli.json || !isMessage) await cli.show(event, viewEvent)
      else await print(viewMessage(await message()))
      if (announce && isMessage && event.data.kind === "say" && event.seq > now) announce(await message())
    }
  })

  const audit = subcommand(earshot, "audit", "the log of all that happened; audit verify checks it")
  withLimit(audit, "events")
    .usage("[options] [verify]")
    .option("--tag <tag>", "only events about messages with this tag")
    .option("--message <id>", "only events about this message")
    .option("--after <n>", "the events after this one, instead of the latest", asEventNumber)
    .option("--csv", "all of it, from the start, as CSV for a spreadsheet")
  setAction<[], { csv?: boolean }>(audit, async (cli, _, { csv, ...filter }) => {
    if (csv && cli.json) throw new EarshotError("usage", "give --csv or --json, not both.")
    if (csv) return (await import("../actions/audit-csv.js")).printAuditCsv(cli, filter)
    return cli.callAndShow("audit", filter, ({ events }) => events.map(viewEvent).join("\n") || "No such events.")
  })

  const verify = subcommand(audit, "verify", "check that no event or message was edited or removed")
  verify.option("--head <hash>", "a head from an earlier check, which must still be in the log")
  setAction<[], { head?: string }>(verify, async (cli, _, { head }) => {
    const result = await cli.call("verify", { head })
    await cli.show(result, ({ ok, count, problem }) =>
      ok
        ? `The log is whole: ${counted(count, "event")}.\nIts head is ${result.head}`
        : `The log is damaged: ${problem}`,
    )
    return result.ok ? EXIT.done : EXIT.failed
  })
}
