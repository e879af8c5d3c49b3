import type { Command } from "commander"
import { isDialogId } from "../../contract/wording/dialog.js"
import { framePeek } from "../../contract/wording/peek.js"
import { asDuration, setAction, subcommand, withPaging } from "../helpers/command.js"
import { viewDialog } from "../views/dialog.js"
import { modelFrameFor } from "../views/mail.js"
import { viewPage, viewShownMessage } from "../views/message.js"
import { viewPeek } from "../views/peek.js"
import { viewStandup } from "../views/standup.js"
import { viewStatus } from "../views/status.js"

export function addLookUpCommands(earshot: Command): void {
  const status = subcommand(earshot, "status", "how the team is, and what needs you")
  setAction(status, (cli) => cli.callAndShow("status", {}, viewStatus))

  const standup = subcommand(earshot, "standup", "each agent's last 24 hours, in its own voice")
  setAction(standup, (cli) => cli.callAndShow("standup", {}, viewStandup))

  const usage = subcommand(earshot, "usage", "the tokens and turns of each agent and task")
  usage.option("--since <duration>", "only this far back, as in 24h", asDuration)
  setAction<[], { since?: number }>(usage, async (cli, _, { since }) => {
    const { viewUsage } = await import("../views/usage-table.js")
    await cli.callAndShow("usage", { since }, (report) => viewUsage(report, since))
  })

  const peek = subcommand(earshot, "peek <name>", "what an agent is doing: its last words, tool calls and screen")
  setAction<[string]>(peek, async (cli, [name]) => {
    const frame = await modelFrameFor(cli)
    await cli.callAndShow("peek", { name }, (shown) => (frame ? framePeek(shown, frame) : viewPeek(shown)))
  })

  const overlaps = subcommand(earshot, "overlaps", "files that two members both change, and which of them conflict")
  setAction(overlaps, async (cli) => {
    const [found, { viewOverlaps }] = await Promise.all([cli.call("overlaps", {}), import("../views/overlap-list.js")])
    await cli.show(found, viewOverlaps)
  })

  const show = subcommand(earshot, "show <id>", "one message, and how far it has got with each recipient")
  setAction<[string]>(show, (cli, [id]) =>
    isDialogId(id) ? cli.callAndShow("dialog", { id }, viewDialog) : cli.callAndShow("show", { id }, viewShownMessage),
  )

  const history = subcommand(earshot, "history [a] [b]", "past messages: all, a member's, a pair's, or a room's")
  withPaging(history).option("--thread <id>", "the thread that this message is in")
  setAction<[string?, string?]>(history, async (cli, [member, other], options) => {
    const page = await cli.call("history", { ...options, member, with: other })
    await cli.show(page, () => viewPage(page, "No messages yet.", { isNewestFirst: true }))
  })

  const search = subcommand(earshot, "search <words...>", "find messages by their words")
  setAction<[string[]]>(withPaging(search), async (cli, [words], paging) => {
    const page = await cli.call("search", { ...paging, words: words.join(" ") })
    await cli.show(page, () => viewPage(page, "No message has those words.", { isNewestFirst: true }))
  })
}
