import { KINDS, type Priority, priorityRank } from "../../contract/kinds.js"
import type { Message } from "../../contract/message.js"
import type { Pending } from "../../contract/operations/reports.js"
import { formatBody } from "../../contract/wording/frame.js"
import { isoTime } from "../../core/clock.js"
import { HUB } from "../../core/names.js"
import { listed, oneLine } from "../../core/text.js"
import { SETTINGS_FILE } from "../../shared/local/location.js"
import { deliveriesOf } from "../mail/deliveries.js"
import { loadMessage, loadMessages, type StoredMessage, viewMessage } from "../mail/messages.js"
import { replyRecipients } from "../mail/stages/recipients.js"
import { query } from "../store/query.js"
import type { Call, Context } from "../team/context.js"
import { blockedReason, idleSince, isHosted } from "../team/hosting.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { viewGuardedEntries } from "../team/trust.js"
import { decidersOf } from "../work/notify.js"
import { formatTaskId, type StoredTask, unfinishedTasks } from "../work/tasks.js"
import { openDialogs } from "./dialog-items.js"
import { brokenLinks } from "./link-items.js"
import { listedStalls } from "./stall-items.js"

// The needs-you list: everything that waits for a human. Nothing is stored for it, and each read collects it anew.

type ViewerContext = Context & Pick<Call, "speaker">

/** More untrusted entries than this are shown as one item, since one command allows them all. */
const MAX_TRUST_ITEMS = 3

const FOR_HUMANS_ONLY = [
  listedStalls,
  openDialogs,
  brokenLinks,
  blockedTasks,
  untrustedEntries,
  spentBudgets,
  failingWebhooks,
]

const selectOpenForHumans = query(({ selectFrom }) =>
  selectFrom("requests").select(["message", "asker"]).where("state", "=", "open").where("for_human", "=", 1),
)

const selectDecliners = query(({ selectFrom, team }) =>
  selectFrom("requests")
    .innerJoin("deliveries", (on) =>
      on.on("deliveries.team", "=", team).onRef("deliveries.message", "=", "requests.message"),
    )
    .select(["requests.message", "recipient"])
    .where("state", "=", "open")
    .where("for_human", "=", 1)
    .where("outcome", "=", "answered"),
)

const selectFailingCalls = query(({ selectFrom }) =>
  selectFrom("webhook_calls").select(["webhook", "fault"]).where("fault", "is not", null).where("tries", ">=", 3),
)

/**
 * Stalls come first, then escalations and dialogs. An agent sees only its own requests to humans. `withQuotes` adds
 * what stalled agents and their clients said, which may hold secrets.
 */
export async function needsYou(call: ViewerContext, { withQuotes = false } = {}): Promise<Pending[]> {
  const pending = await openRequests(call)
  for (const collect of call.speaker.human ? FOR_HUMANS_ONLY : [])
    pending.push(...(await collect(call, { withQuotes })))
  const rank = ({ kind }: Pending) => ({ stall: 0, escalation: 1, permission: 2 })[kind] ?? 3
  return pending.sort((a, b) => rank(a) - rank(b))
}

/** Null for an item that is not a message, even if its id looks like a message's. */
export function messageIdOf({ id, kind }: Pending): string | null {
  return kind in KINDS ? id : null
}

/** A message's subject, or else the start of its body, on one line. */
export function summarizeMessage(message: Message, length = 200): string {
  return oneLine(message.subject ?? (message.text || formatBody(message)), length)
}

function item(kind: string, id: string, from: string, since: number, summary: string): Pending {
  return { id, kind, from, summary, since: isoTime(since) }
}

async function openRequests(call: ViewerContext): Promise<Pending[]> {
  const { tx, roster, speaker } = call
  const open = (await tx.all(selectOpenForHumans)).filter(({ asker }) => speaker.human || asker === speaker.id)
  const seqs = new Set(open.map(({ message }) => message))
  // What a human has rejected may still be open for the agents that were asked too.
  for (const { message, recipient } of seqs.size > 0 ? await tx.all(selectDecliners) : [])
    if (roster.get(recipient).human) seqs.delete(message)
  for (const task of speaker.human ? await unfinishedTasks(tx) : []) {
    const alert = await alertToHumans(call, task)
    if (alert !== null) seqs.add(alert)
  }
  const rank = ({ priority }: StoredMessage) => priorityRank(priority as Priority)
  const pending: Pending[] = []
  for (const row of (await loadMessages(tx, [...seqs])).sort((a, b) => rank(a) - rank(b) || a.seq - b.seq))
    pending.push(await requestItem(call, row))
  return pending
}

async function requestItem(call: ViewerContext, row: StoredMessage): Promise<Pending> {
  const request = item(
    row.kind,
    row.id,
    call.roster.get(row.sender).name,
    row.sent_at,
    await summarizeWithRef(call, row),
  )
  if (row.sender !== SYSTEM_MEMBER.id) return request
  const others = (await replyRecipients(row, call)).filter(({ id }) => id !== call.speaker.id)
  return { ...request, repliesGoTo: others.map(({ name }) => name) }
}

/** A blocked task's alert, if a human has it. It stays on the list while the task is blocked, even if it is answered. */
async function alertToHumans({ tx, roster }: Context, { block }: StoredTask): Promise<number | null> {
  if (!block || block.alert === null) return null
  const deliveries = await deliveriesOf(tx, block.alert)
  if (!deliveries.some(({ recipient, copied }) => !copied && roster.get(recipient).human)) return null
  const [alert] = await loadMessages(tx, [block.alert])
  return alert && !alert.withdrawn ? alert.seq : null
}

/** A system notice doesn't quote the message that it is about, so the summary adds that for the human. */
async function summarizeWithRef(context: Context, row: StoredMessage): Promise<string> {
  const summary = summarizeMessage(viewMessage(context.roster, row))
  if (row.sender !== SYSTEM_MEMBER.id || row.ref_seq === null) return summary
  return `${summary} "${oneLine(await summarizeWithRef(context, await loadMessage(context.tx, row.ref_seq)), 100)}"`
}

/** Blocked tasks that no agent can decide about, unless their alert to a human is on the list already. */
async function blockedTasks(context: Context): Promise<Pending[]> {
  const { tx, roster } = context
  const pending: Pending[] = []
  for (const task of await unfinishedTasks(tx)) {
    const owner = roster.get(task.owner ?? task.creator)
    if (!task.block || decidersOf(context, task, owner).some(({ human }) => !human)) continue
    if ((await alertToHumans(context, task)) !== null) continue
    const summary = oneLine(`${task.title}: ${task.block.why}`, 200)
    pending.push(item("blocked_task", formatTaskId(task), owner.name, task.block.at, summary))
  }
  return pending
}

/** Settings that wait for `earshot trust`, by their path, and variables that trusted settings lack, by `$NAME`. */
async function untrustedEntries(context: Context): Promise<Pending[]> {
  const entries = await viewGuardedEntries(context)
  const trustItem = (id: string, summary: string) => item("trust", id, HUB, context.tx.now, summary)
  const [allowed, waiting] = [entries.filter(({ trusted }) => trusted), entries.filter(({ trusted }) => !trusted)]
  const paths = listed(waiting.map(({ path }) => path))
  const combined = trustItem(SETTINGS_FILE, `Run earshot trust to see and allow ${waiting.length} entries: ${paths}.`)
  const separate = waiting.map(({ path, effect }) =>
    trustItem(path, `Run earshot trust to allow this entry of earshot.yaml, which ${effect}.`),
  )
  const variables = [...new Set(allowed.flatMap(({ unset }) => unset))].map((name) => {
    const users = allowed.filter(({ unset }) => unset.includes(name)).map(({ path }) => path)
    const summary = `Set $${name}, and run earshot trust: the hub was started without it. It is needed by ${listed(users, "and", 3)}.`
    return trustItem(`$${name}`, summary)
  })
  return [...(waiting.length > MAX_TRUST_ITEMS ? [combined] : separate), ...variables]
}

/** An item's id is the member's name. */
function spentBudgets({ tx, roster }: Context): Pending[] {
  return roster.all.filter(isHosted).flatMap((member) => {
    const { name } = member
    const blocked = blockedReason(member, tx.now)
    if (blocked?.code !== "budget") return []
    const summary = `${name} is ${blocked.why}, and its mail waits. To go on now, raise its budget in earshot.yaml.`
    return item("budget", name, name, member.turns.open ? tx.now : idleSince(member), summary)
  })
}

/** An item's id is the webhook's path in the settings. */
async function failingWebhooks({ tx, settings }: Context): Promise<Pending[]> {
  const rows = Object.keys(settings.webhooks).length > 0 ? await tx.all(selectFailingCalls) : []
  return [...new Map(rows.map(({ webhook, fault }) => [webhook, fault]))].map(([webhook, error]) => {
    const summary = `Nothing reaches this webhook, since ${error}. The hub goes on trying.`
    return item("webhook", `webhooks.${webhook}`, HUB, tx.now, summary)
  })
}
