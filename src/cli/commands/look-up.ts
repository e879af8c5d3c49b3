import type { Command } from "commander"
import { setAction, withLimit } from "../helpers/command.js"
import { viewPage, viewShownMessage } from "../views/message.js"
import { viewStandup } from "../views/standup.js"
import { viewStatus } from "../views/status.js"

interface Paging {
  limit?: number
  cursor?: string
}

function withPaging(command: Command): Command {
  return withLimit(command).option("--cursor <cursor>", "go on from an earlier page")
}

export function addLookUpCommands(earshot: Command): void {
  const status = earshot.command("status").description("how the team is, and what needs you")
  setAction(status, async (cli) => cli.show(await cli.call("status", {}), viewStatus))

  const standup = earshot.command("standup").description("each agent's last 24 hours, in its own voice")
  setAction(standup, async (cli) => cli.show(await cli.call("standup", {}), viewStandup))

  const show = earshot
    .command("show")
    .description("one message, and how far it has got with each recipient")
    .argument("<id>")
  setAction<[string]>(show, async (cli, [id]) => cli.show(await cli.call("show", { id }), viewShownMessage))

  const history = earshot
    .command("history")
    .description("past messages: all, a member's, a pair's, or a room's")
    .argument("[a]")
    .argument("[b]")
  withPaging(history).option("--thread <id>", "the thread that this message is in")
  setAction<[string?, string?], Paging & { thread?: string }>(
    history,
    async (cli, [member, other], { limit, cursor, thread }) => {
      const page = await cli.call("history", { member, with: other, thread, limit, cursor })
      await cli.show(page, () => viewPage(page, "No messages yet.", { isNewestFirst: true }))
    },
  )

  const search = earshot.command("search").description("find messages by their words").argument("<words...>")
  setAction<[string[]], Paging>(withPaging(search), async (cli, [words], { limit, cursor }) => {
    const page = await cli.call("search", { words: words.join(" "), limit, cursor })
    await cli.show(page, () => viewPage(page, "No message has those words.", { isNewestFirst: true }))
  })
}
