import { memberIdle } from "../../contract/events/team.js"
import { canonicalJson } from "../../core/json.js"
import { loadMessages } from "../mail/messages.js"
import { sendNotice } from "../mail/notices.js"
import { clearNotice } from "../mail/withdraw.js"
import { query } from "../store/query.js"
import type { Context, WriteContext } from "../team/context.js"
import { declaredNameOf } from "../team/declared-client.js"
import { type GuardedEntry, runEntry } from "../team/guarded-entries.js"
import { dayOf, isHosted, isOutOfBudget, tokensToday } from "../team/hosting.js"
import type { Teammate } from "../team/teammate.js"
import { hashEntry, isTrusted } from "../team/trust.js"
import type { Hosting } from "../team/turn-state.js"
import { unsetVariables } from "../team/variables.js"
import { clearRetries } from "../turns/retries.js"

// Keeps a member's `hosting` column up to date, so that every hub can say whether the member can run.

/** The id of a hub that shares its team with no other. */
export const SINGLE_HUB_ID = 0

const selectHubs = query(({ db }) => db.selectFrom("hubs").select("id"))

export async function updateHosting({ tx, roster }: WriteContext, id: number, changes: Partial<Hosting>) {
  const member = roster.get(id)
  if (member.hosting) await roster.save(tx, { ...member, hosting: { ...member.hosting, ...changes } })
}

/** The member's `run:` entry, which may stand under a former name. */
export function entryOf({ settings }: Context, member: Teammate): GuardedEntry | null {
  const [written, { declared }] = [declaredNameOf(settings, member), member]
  return declared?.run && written !== undefined ? runEntry(written, declared.run) : null
}

/** Stores the member's entry and whether it is trusted. A `hub` that could run it adds the variables that it lacks. */
export async function syncHosting(
  change: WriteContext,
  id: number,
  hub = change.isShared ? null : SINGLE_HUB_ID,
): Promise<void> {
  const { tx, roster } = change
  const entry = entryOf(change, roster.get(id))
  const hash = entry ? hashEntry(entry) : ""
  if (roster.get(id).hosting?.entry !== hash) await setWarning(change, id, null)
  const stored = roster.get(id).hosting
  if (!stored && !entry) return
  const isNew = stored?.entry !== hash
  if (isNew) await clearRetries(change, id)
  const unset = unsetVariables(entry?.variables)
  // Of several hubs, the row names one that has all the variables, if there is one.
  const keepsOtherHub =
    !isNew &&
    stored.hub !== null &&
    stored.hub !== hub &&
    hub !== SINGLE_HUB_ID &&
    (stored.unset.length === 0 || unset.length > 0)
  const hosting: Hosting = {
    idleSince: tx.now,
    tokens: { day: 0, today: 0, total: 0 },
    ...stored,
    entry: hash,
    isTrusted: entry !== null && (await isTrusted(change, entry)),
    ...(hub === null || keepsOtherHub
      ? { hub: stored?.hub ?? null, unset: isNew ? [] : stored.unset }
      : { hub, unset }),
    memo: isNew ? null : stored.memo,
  }
  if (canonicalJson(hosting) === canonicalJson(stored)) return
  await roster.save(tx, { ...roster.get(id), hosting })
  tx.emit(memberIdle, {}, {})
}

/** Tells the humans once of a fault in spite of which the member answers. Null takes that off their list. */
export async function setWarning(change: WriteContext, id: number, text: string | null): Promise<void> {
  const { tx, roster } = change
  const { warning } = roster.get(id).hosting ?? {}
  if (text !== null && warning === undefined) {
    const { seq } = await sendNotice(change, { to: roster.humans, kind: "escalation", text, parties: [id] })
    await updateHosting(change, id, { warning: seq })
  } else if (text === null && warning !== undefined) {
    // It may have been pruned.
    for (const { seq } of await loadMessages(tx, [warning])) await clearNotice(change, seq)
    await updateHosting(change, id, { warning: undefined })
  }
}

/** Returns whether the member's budget has any left. */
export async function recordTokens(change: WriteContext, id: number, count: number): Promise<boolean> {
  const { tx, roster } = change
  const { hosting } = roster.get(id)
  if (!hosting) return false
  const today = tokensToday(hosting, tx.now) + count
  await updateHosting(change, id, { tokens: { day: dayOf(tx.now), today, total: hosting.tokens.total + count } })
  const member = roster.get(id)
  return isHosted(member) && !isOutOfBudget(member, tx.now)
}

/** Clears the hub of each member whose hub has died. A live hub that can run the member then puts in its own id. */
export async function forgetDeadHubs(change: WriteContext): Promise<void> {
  const { tx, roster } = change
  const hosted = roster.all.filter(({ hosting }) => hosting && hosting.hub !== null)
  const alive = hosted.length > 0 ? await tx.all(selectHubs) : []
  for (const { id, hosting } of hosted) {
    if (alive.some((hub) => hub.id === hosting?.hub)) continue
    await updateHosting(change, id, { hub: null })
    tx.toNotify.add(id)
  }
}
