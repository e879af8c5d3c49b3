import type { Command } from "commander"
import type { Page } from "../../contract/message.js"
import type { Input } from "../../contract/operations.js"
import { moreMessages } from "../../contract/wording/backlog.js"
import { formatDuration } from "../../core/duration.js"
import { takeMail } from "../../shared/local/leased-messages.js"
import { asDuration, setAction, subcommand, withLimit, withPaging } from "../helpers/command.js"
import { EXIT, type Invocation } from "../helpers/invocation.js"
import { mailViewFor } from "../views/mail.js"
import { viewPage } from "../views/message.js"

export function addReceiveCommands(earshot: Command): void {
  const inbox = withPaging(subcommand(earshot, "inbox", "look at your unread mail, and take nothing"))
  setAction(inbox, (cli, _, paging) => cli.callAndShow("inbox", paging, (page) => viewPage(page, "No unread mail.")))

  const read = withLimit(subcommand(earshot, "read", "take your unread mail"))
  setAction(read, (cli, _, options) => takeAndShow(cli, options, "No new mail."))

  const wait = withLimit(subcommand(earshot, "wait", "block until a message wakes you, then read"))
  wait.option("--timeout <duration>", "give up after this, with exit status 3", asDuration)
  setAction<[], { limit?: number; timeout?: number }>(wait, async (cli, _, { limit, timeout }) => {
    const ifNone = `Nothing woke you in ${formatDuration(timeout ?? 0)}.`
    const page = await takeAndShow(cli, { limit, wait: timeout === undefined || Math.max(1, timeout) }, ifNone)
    return page.messages.length > 0 ? EXIT.done : EXIT.inVain
  })

  const pull = withLimit(subcommand(earshot, "pull", "take your passive messages"))
  setAction(pull, (cli, _, options) => takeAndShow(cli, { ...options, passive: true }, "No passive messages."))
}

/** Confirms mail only once it is printed, so a reader that dies midway gets it again. */
async function takeAndShow(cli: Invocation, input: Input<"take">, ifNone: string): Promise<Page> {
  const { forModel, view } = await mailViewFor(cli)
  // A program that asks for a number of messages reads them itself.
  const fitting = cli.json ? forModel && input.limit === undefined && { forModel, asJson: true } : { forModel }
  const { page, leased } = await takeMail(cli, { ...input, ...fitting })
  const rest = page.more ? `\n\n${moreMessages(page.more)}: run earshot ${input.passive ? "pull" : "read"} again.` : ""
  await leased.confirmAfter(() => cli.show(page, ({ messages }) => view(messages) + rest || ifNone))
  return page
}
