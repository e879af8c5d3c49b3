import { memberIdle } from "../../contract/events/team.js"
import { canonicalJson } from "../../core/json.js"
import { nameKey } from "../../core/names.js"
import { loadMessages } from "../mail/messages.js"
import { clearNotice } from "../mail/withdraw.js"
import { query } from "../store/query.js"
import type { Context, WriteContext } from "../team/context.js"
import { type GuardedEntry, runEntry } from "../team/guarded-entries.js"
import { dayOf, type Hosting, isHosted, isOutOfBudget, type RetryState, tokensToday } from "../team/hosting.js"
import type { Teammate } from "../team/teammate.js"
import { hashEntry, isTrusted } from "../team/trust.js"
import { unsetVariables } from "../team/variables.js"

// Keeping the row of a hosted member true.

/** The id of a hub that shares its team with no other. */
export const SINGLE_HUB_ID = 0

const selectHubs = query(({ db }) => db.selectFrom("hubs").select("id"))

export async function changeHosting(
  { tx, roster }: WriteContext,
  id: number,
  changes: Partial<Hosting>,
): Promise<void> {
  const member = roster.get(id)
  if (member.hosting) await roster.save(tx, { ...member, hosting: { ...member.hosting, ...changes } })
}

/** An entry follows its member through a rename. */
export function entryOf({ settings }: Context, { name, formerNames, declared }: Teammate): GuardedEntry | null {
  const names = Object.keys(settings.members)
  const [written] = [name, ...formerNames].flatMap((own) => names.filter((one) => nameKey(one) === nameKey(own)))
  return declared?.run && written !== undefined ? runEntry(written, declared.run) : null
}

/** Takes in the settings, and what the humans have allowed. A `hub` that could run the member adds what it lacks. */
export async function reviewHosting(
  change: WriteContext,
  id: number,
  hub = change.isShared ? null : SINGLE_HUB_ID,
): Promise<void> {
  const { tx, roster } = change
  const member = roster.get(id)
  const entry = entryOf(change, member)
  const known = member.hosting
  const hash = entry ? hashEntry(entry) : ""
  if (!known && !entry) return
  const isNew = known?.entry !== hash
  if (isNew) await clearSetback(change, known?.setback)
  const unset = unsetVariables(entry?.variables)
  // Of several hubs, the row speaks of one that has all it needs, if there is one.
  const isAnothersWord =
    !isNew &&
    known.hub !== null &&
    known.hub !== hub &&
    hub !== SINGLE_HUB_ID &&
    (known.unset.length === 0 || unset.length > 0)
  const where =
    hub === null || isAnothersWord ? { hub: known?.hub ?? null, unset: isNew ? [] : known.unset } : { hub, unset }
  const hosting: Hosting = {
    idleSince: tx.now,
    turn: null,
    job: null,
    errands: {},
    tokens: { day: 0, today: 0, total: 0 },
    ...known,
    entry: hash,
    isTrusted: entry !== null && (await isTrusted(change, entry)),
    ...where,
    setback: isNew ? null : known.setback,
    memo: isNew ? null : known.memo,
  }
  if (canonicalJson(hosting) === canonicalJson(known)) return
  await roster.save(tx, { ...roster.get(id), hosting })
  tx.emit(memberIdle, {}, {})
}

/** Somebody may have mended what was wrong, so it is not kept waiting. */
export async function endBackOff(change: WriteContext, id: number): Promise<void> {
  const { tx, roster } = change
  const setback = roster.get(id).hosting?.setback
  if (setback && !setback.isTimeNamed) await changeHosting(change, id, { setback: { ...setback, retryAt: tx.now } })
  tx.toNotify.add(id)
}

/** Returns whether its budget has any left. */
export async function recordTokens(change: WriteContext, id: number, count: number): Promise<boolean> {
  const { tx, roster } = change
  const { hosting } = roster.get(id)
  if (!hosting) return false
  const tokens = {
    day: dayOf(tx.now),
    today: tokensToday(hosting, tx.now) + count,
    total: hosting.tokens.total + count,
  }
  await changeHosting(change, id, { tokens })
  const member = roster.get(id)
  return isHosted(member) && !isOutOfBudget(member, tx.now)
}

/** Another hub that can run these members will say so when it looks. */
export async function forgetDeadHubs(change: WriteContext): Promise<void> {
  const { tx, roster } = change
  const hosted = roster.all.filter(({ hosting }) => hosting)
  const alive = hosted.length > 0 ? await tx.all(selectHubs) : []
  for (const { id, hosting } of hosted) {
    if (hosting?.hub === null || alive.some((hub) => hub.id === hosting?.hub)) continue
    await changeHosting(change, id, { hub: null })
    tx.toNotify.add(id)
  }
}

/** Takes the news of it off the humans' list, unless that has been pruned since. */
export async function clearSetback(change: WriteContext, setback: RetryState | null | undefined): Promise<void> {
  for (const { seq } of await loadMessages(change.tx, setback?.notice ? [setback.notice] : []))
    await clearNotice(change, seq)
}
