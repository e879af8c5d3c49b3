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
import { query } from "../store/query.js"
import type { Call, Context } from "../team/context.js"
import { blockedReason, idleSince, isHosted } from "../team/hosting.js"
import { isAlive } from "../team/sessions.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { viewGuardedEntries } from "../team/trust.js"
import { decidersOf } from "../work/notify.js"
import { formatTaskId, unfinishedTasks } from "../work/tasks.js"

type Asking = Context & Pick<Call, "speaker">

/** One command deals with them all, so more would only crowd out the rest. */
const MOST_ENTRIES_SHOWN = 3

const selectOpenForHumans = query(({ db, team }) =>
  db
    .selectFrom("requests")
    .select(["message", "asker"])
    .where("team", "=", team)
    .where("state", "=", "open")
    .where("for_human", "=", 1),
)

const selectFailingCalls = query(({ db, team }) =>
  db
    .selectFrom("webhook_calls")
    .select(["webhook", "fault"])
    .where("team", "=", team)
    .where("fault", "is not", null)
    .where("tries", ">=", 3),
)

/** The most pressing first. */
export async function needsYou(call: Asking): Promise<Pending[]> {
  const pending = [
    ...(await needsAHuman(call)),
    ...openDialogs(call),
    ...(await blockersForHumans(call)),
    ...(await entriesThatWait(call)),
    ...spentBudgets(call),
    ...(await failingWebhooks(call)),
  ]
  return pending.sort(escalationsAndDialogsFirst)
}

/** Null for any other item, whose id may still look like a message's. */
export function messageIdOf({ id, kind }: Pending): string | null {
  return kind in KINDS ? id : null
}

/** The id is the entry's place in the settings, or, for a variable that the hub lacks, its name. */
async function entriesThatWait(call: Asking): Promise<Pending[]> {
  const entries = call.speaker.human ? await viewGuardedEntries(call) : []
  const item = (id: string, summary: string) => ({ id, kind: "trust", from: HUB, summary, since: isoTime(call.tx.now) })
  const waiting = entries.filter(({ trusted }) => !trusted)
  const places = listed(waiting.map(({ path }) => path))
  const asOne = item(SETTINGS_FILE, `Run earshot trust to see and allow ${waiting.length} entries: ${places}.`)
  const allowed = entries.filter(({ trusted }) => trusted)
  return [
    ...(waiting.length > MOST_ENTRIES_SHOWN
      ? [asOne]
      : waiting.map(({ path, effect }) =>
          item(path, `Run earshot trust to allow this entry of earshot.yaml, which ${effect}.`),
        )),
    ...[...new Set(allowed.flatMap(({ unset }) => unset))].map((name) => {
      const paths = allowed.filter(({ unset }) => unset.includes(name)).map(({ path }) => path)
      return item(
        `$${name}`,
        `Set $${name}, and run earshot trust: the hub was started without it. It is needed by ${listed(paths, "and", 3)}.`,
      )
    }),
  ]
}

/** The id is the member's name. */
function spentBudgets({ tx, roster, speaker }: Asking): Pending[] {
  return (speaker.human ? roster.all : []).filter(isHosted).flatMap((member) => {
    const { name } = member
    const hindrance = blockedReason(member, tx.now)
    if (hindrance?.code !== "budget") return []
    const summary = `${name} is ${hindrance.why}, and its mail waits. To go on now, raise its budget in earshot.yaml.`
    return [
      {
        id: name,
        kind: "budget",
        from: name,
        summary,
        since: isoTime(member.turns.open ? tx.now : idleSince(member)),
      },
    ]
  })
}

/** The id is the webhook's place in the settings. */
async function failingWebhooks({ tx, settings, speaker }: Asking): Promise<Pending[]> {
  const rows = speaker.human && Object.keys(settings.webhooks).length > 0 ? await tx.all(selectFailingCalls) : []
  return [...new Map(rows.map((row) => [row.webhook, row])).values()].map(({ webhook, fault }) => ({
    id: `webhooks.${webhook}`,
    kind: "webhook",
    from: HUB,
    summary: `This webhook isn't being told what needs you, since ${fault}. The hub goes on trying.`,
    since: isoTime(tx.now),
  }))
}

/** An agent sees only what it has put on the list itself. */
async function needsAHuman(call: Asking): Promise<Pending[]> {
  const { tx, roster, speaker } = call
  const open = (await tx.all(selectOpenForHumans)).filter(({ asker }) => speaker.human || asker === speaker.id)
  const pending: Pending[] = []
  for (const row of (
    await loadMessages(
      tx,
      open.map(({ message }) => message),
    )
  ).sort(mostPressingFirst)) {
    const summary = await summaryOf(call, row)
    pending.push({
      id: row.id,
      kind: row.kind,
      from: roster.get(row.sender).name,
      summary,
      since: isoTime(row.sent_at),
    })
  }
  return pending
}

/** Blocked tasks that no agent is there to decide about, unless their alert is on the list already. */
async function blockersForHumans(call: Asking): Promise<Pending[]> {
  const { tx, roster, speaker } = call
  const pending: Pending[] = []
  for (const task of speaker.human ? await unfinishedTasks(tx) : []) {
    const owner = roster.get(task.owner ?? task.creator)
    if (!task.block || decidersOf(call, task, owner).some(({ human }) => !human)) continue
    const alerted = task.block.alert === null ? [] : await deliveriesOf(tx, task.block.alert)
    if (alerted.some(({ recipient }) => roster.get(recipient).human)) continue
    const summary = oneLine(`${task.title}: ${task.block.why}`, 200)
    pending.push({
      id: formatTaskId(task),
      kind: "blocked_task",
      from: owner.name,
      summary,
      since: isoTime(task.block.at),
    })
  }
  return pending
}

/** The id is the member's name, since there is no message to reply to. */
function openDialogs({ tx, roster, sessions, speaker }: Asking): Pending[] {
  const waiting = sessions.all.filter(
    (session) => speaker.human && session.state === "waiting" && isAlive(session, tx.now),
  )
  return waiting.map(({ member, worktree, since }) => {
    const { name } = roster.get(member)
    return {
      id: name,
      kind: "permission",
      from: name,
      summary: `Answer the dialog in its window, in ${worktree}.`,
      since: isoTime(since),
    }
  })
}

function escalationsAndDialogsFirst(a: Pending, b: Pending): number {
  const rank = ({ kind }: Pending) => ({ escalation: 0, permission: 1 })[kind] ?? 2
  return rank(a) - rank(b)
}

function mostPressingFirst(a: StoredMessage, b: StoredMessage): number {
  return priorityRank(a.priority as Priority) - priorityRank(b.priority as Priority) || a.seq - b.seq
}

export function ownSummaryOf(message: Message): string {
  return oneLine(message.subject ?? (message.text || formatBody(message)), 200)
}

async function summaryOf(call: Asking, row: StoredMessage): Promise<string> {
  const own = ownSummaryOf(viewMessage(call.roster, row))
  // The hub's notices don't quote what they are about, but a person wants to see it.
  if (row.sender !== SYSTEM_MEMBER.id || row.ref_seq === null) return own
  return `${own} "${oneLine(await summaryOf(call, await loadMessage(call.tx, row.ref_seq)), 100)}"`
}
