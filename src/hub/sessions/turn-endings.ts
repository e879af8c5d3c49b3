import type { ErrorKind, Signal } from "../../contract/signal.js"
import { keepEnd, quoted, truncate } from "../../core/text.js"
import type { WriteContext } from "../team/context.js"
import type { Session } from "../team/sessions.js"
import { clearClientFailure, recordClientFailure } from "../turns/client-failures.js"
import { recordTurnEnd } from "../turns/record.js"
import { enterState, recordInterruption } from "./lifecycle.js"

// How a client's turn ends, whether a hook says so or its transcript does.

const MAX_KEPT_TEXT = 8000

export type ErrorReport = Pick<Signal, "error" | "errorKind" | "errorText" | "resetsAt">

/** Keeps both ends, since a report begins with its result and a question comes last. */
export function shortened(given: string | undefined): string | null {
  const text = given?.trim() ?? ""
  if (text.length <= MAX_KEPT_TEXT) return text || null
  return `${truncate(text, MAX_KEPT_TEXT / 2)}\n…\n${keepEnd(text, MAX_KEPT_TEXT / 2)}`
}

export function errorKindOf({ error, errorKind }: ErrorReport): ErrorKind {
  return errorKind ?? (error === "rate_limit" ? error : "service")
}

export async function endTurn(
  change: WriteContext,
  session: Session,
  outcome: "finished" | "interrupted",
  { lastText, hasBackgroundJob }: Pick<Signal, "lastText" | "hasBackgroundJob">,
  changes: Partial<Session> = {},
): Promise<Session> {
  // Whoever interrupts a turn has taken over from earshot's tries.
  if (session.state !== "idle") await clearClientFailure(change, session.member)
  if (outcome === "interrupted") await recordInterruption(change, session)
  else await recordTurnEnd(change, session.member, { outcome, ...(hasBackgroundJob && { hasBackgroundJob }) })
  // What it said before a reminder is often the real question, and what follows only "As I said".
  const said = [...new Set([session.turn.lastText, shortened(lastText)])].filter(Boolean).join("\n\n")
  return enterState(change, session, "idle", { ...changes, lastText: said || null })
}

export async function failTurn(change: WriteContext, session: Session, report: ErrorReport): Promise<Session> {
  const { error = "unknown", errorText, resetsAt } = report
  const kind = errorKindOf(report)
  await recordClientFailure(change, session.member, { kind, error, text: shortened(errorText), resetsAt })
  const failure = kind === "account" ? "set_up" : kind
  await recordTurnEnd(change, session.member, {
    outcome: "failed",
    failure,
    cause: `its client reported ${quoted(error)}`,
  })
  return enterState(change, session, "idle")
}
