import { isDeepStrictEqual } from "node:util"
import { stallCheckDue } from "../../contract/events/stalls.js"
import { SECOND } from "../../core/duration.js"
import type { Observation } from "../../shared/clients/observation.js"
import type { WriteContext } from "../team/context.js"
import { openDialogsOf } from "../team/held-dialogs.js"
import type { Session } from "../team/sessions.js"
import { enterState } from "./lifecycle.js"
import { type ErrorReport, endTurn, errorKindOf, failTurn, shortened } from "./turn-endings.js"

// Corrects a session by what its window shows, whoever has looked: the monitor, the waker or a remote watcher.

/** A client shows its new state a moment after its hook has reported it, so the hook is believed for this long. */
const TRUST_HOOK_FOR = 3 * SECOND

/** Whether the observation, made at the time `now`, would change the session. */
export function isNews(session: Session, observation: Observation, now: number): boolean {
  const { state, dialog = null, retrying = null } = session
  const isChanged = !isDeepStrictEqual(observedTurn(session, observation, now), { state, dialog, retrying })
  // A client that hides a held dialog says that it is working. The hook that holds it knows better.
  return isChanged && now - session.seenAt >= TRUST_HOOK_FOR && openDialogsOf(session).length === 0
}

export async function recordObservation(
  change: WriteContext,
  session: Session,
  observation: Observation,
  now: number,
): Promise<Session> {
  if (!isNews(session, observation, now)) return session
  const { state, ...changes } = observedTurn(session, observation, now)
  const { ending = { outcome: "interrupted" } } = observation
  change.tx.emit(stallCheckDue, {}, {})
  if (state !== "idle") return enterState(change, session, state, changes)
  return ending.outcome === "failed"
    ? failTurn(change, session, ending)
    : endTurn(change, session, ending.outcome, ending)
}

/** Keeps the time of the first try that failed. */
export function toRetrying(session: Session, report: ErrorReport, now: number): Session["retrying"] {
  const since = session.retrying?.since ?? now
  return { kind: errorKindOf(report), since, until: report.resetsAt ?? null, text: shortened(report.errorText) }
}

function observedTurn(session: Session, { state = session.state, dialog, retrying }: Observation, now: number) {
  const asked = session.dialog ?? (dialog && { ...dialog, text: shortened(dialog.text) ?? undefined })
  const tries = retrying === undefined ? session.retrying : retrying && toRetrying(session, retrying, now)
  return { state, dialog: (state === "waiting" && asked) || null, retrying: (state === "working" && tries) || null }
}
