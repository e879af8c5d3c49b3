import type { DialogRequest } from "../../contract/dialog.js"
import type { Pending } from "../../contract/operations/reports.js"
import { describeStall } from "../../contract/wording/stall.js"
import { isoTime } from "../../core/clock.js"
import { environmentOf } from "../../core/processes.js"
import { oneLine } from "../../core/text.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { attachCommand } from "../../shared/clients/tmux-pane.js"
import type { Context } from "../team/context.js"
import { areDialogsRemote, openDialogsOf } from "../team/held-dialogs.js"
import { type HeldDialog, isAlive, isOnThisMachine, type Session } from "../team/sessions.js"
import { viewStall } from "../team/stall-state.js"

const MAX_QUOTE = 200

/** The clients' open dialogs, for the needs-you list. What they ask is quoted only `withQuotes`. */
export async function openDialogs(context: Context, { withQuotes }: { withQuotes: boolean }): Promise<Pending[]> {
  const { tx, roster, sessions } = context
  const isRemote = await areDialogsRemote(context)
  return sessions.all.flatMap((session) => {
    const held = openDialogsOf(session)
    if ((held.length === 0 && session.state !== "waiting") || !isAlive(session, tx.now)) return []
    if (held.length === 0) return [itemForWindow(context, session, { withQuotes, isRemote })]
    return held.map((dialog) => itemToAnswer(roster.get(session.member).name, dialog, withQuotes))
  })
}

function itemToAnswer(name: string, { id, request, since }: HeldDialog, withQuotes: boolean): Pending {
  const [asks, reply] =
    request.kind === "question"
      ? ["asks you a question", "TEXT"]
      : [`asks for permission to use ${oneLine(request.tool, 60)}`, "yes or no"]
  const quote = withQuotes ? `: "${oneLine(gistOf(request), MAX_QUOTE)}"` : ""
  const summary = `${name} ${asks}${quote}. Answer on the page, or with earshot reply ${id} ${reply}.`
  return { id, kind: "permission", from: name, summary, since: isoTime(since), command: `earshot show ${id}` }
}

function gistOf(request: DialogRequest): string {
  if (request.kind === "question") return request.questions.map(({ text }) => text).join(" ")
  return (request.input.find(({ name }) => name === "command") ?? request.input[0])?.text ?? ""
}

/** Its id is the member's name, since there is nothing to reply to. */
function itemForWindow(
  { tx, roster }: Context,
  session: Session,
  { withQuotes, isRemote }: { withQuotes: boolean; isRemote: boolean },
): Pending {
  const { name, stall } = roster.get(session.member)
  const dialog = stall?.cause === "dialog" ? viewStall(stall, { withQuote: withQuotes }) : null
  const window = isOnThisMachine(session) ? session.process : null
  const summary = [
    dialog && describeStall(name, dialog, tx.now),
    `Answer the dialog in its window, ${session.remote ? "on its own machine" : `in ${session.worktree}`}.`,
    isRemote && !session.remote && whyOnlyInWindow(session),
  ]
  const command = (window && attachCommand(environmentOf(window.pid) ?? {})) ?? dialog?.command
  const since = isoTime(session.since)
  return { id: name, kind: "permission", from: name, summary: summary.filter(Boolean).join(" "), since, command }
}

function whyOnlyInWindow({ client, dialog, heldDialogs }: Session): string {
  const { title, dialogs } = ADAPTERS[client]
  if (!dialogs) return `${title} takes no answer from elsewhere.`
  if (dialogs.onlyQuestions && dialog?.kind !== "question") return `${title} takes no permission from elsewhere.`
  if (!heldDialogs) return `If none of its dialogs can be answered here, run earshot connect ${client}, and restart it.`
  return dialogs.whyOnlyInWindow ?? ""
}
