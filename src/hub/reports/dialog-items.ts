import type { Pending } from "../../contract/operations/reports.js"
import { describeStall } from "../../contract/wording/stall.js"
import { isoTime } from "../../core/clock.js"
import type { Context } from "../team/context.js"
import { isAlive } from "../team/sessions.js"
import { viewStall } from "../team/stall-state.js"

/** The clients' open dialogs, for the needs-you list. An item's id is the member's name, since it has no message. */
export function openDialogs({ tx, roster, sessions }: Context, { withQuotes }: { withQuotes: boolean }): Pending[] {
  return sessions.all
    .filter((session) => session.state === "waiting" && isAlive(session, tx.now))
    .map(({ member, worktree, since }) => {
      const { name, stall } = roster.get(member)
      const dialog = stall?.cause === "dialog" ? viewStall(stall, { withQuote: withQuotes }) : null
      const asked = dialog ? `${describeStall(name, dialog, tx.now)} ` : ""
      const summary = `${asked}Answer the dialog in its window, in ${worktree}.`
      return { id: name, kind: "permission", from: name, summary, since: isoTime(since), command: dialog?.command }
    })
}
