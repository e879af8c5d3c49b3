import { sql } from "kysely"
import { memberRenamed } from "../../../contract/events/team.js"
import type { pageOperations } from "../../../contract/operations/page.js"
import { query } from "../../store/query.js"
import type { EventRow } from "../../store/tables.js"
import type { ReadTransaction } from "../../store/transaction.js"
import type { Handler } from "../../team/context.js"
import type { Teammate } from "../../team/teammate.js"
import { loggedPaths } from "../../work/reservation-log.js"
import { viewEvent } from "../audit.js"

// No index serves these filters, so one call scans at most this many events, and its cursor continues from there.
const MAX_SCANNED = 20_000

interface Filter {
  before: number
  floor: number
  type: string
  actor: number
  quotedName: string
  about: string
  limit: number
}

const select = query(({ selectFrom }, p: Filter) => {
  const isEmpty = (value: string) => sql<boolean>`cast(${value} as text) = ''`
  const dataHas = (value: string) => sql<boolean>`replace(data, ${value}, '') <> data`
  return selectFrom("events")
    .selectAll()
    .where("seq", "<", p.before)
    .where("seq", ">=", p.floor)
    .where(sql<boolean>`substr(type, 1, length(cast(${p.type} as text))) = ${p.type}`)
    .where((eb) => eb.or([isEmpty(p.quotedName), eb("actor", "=", p.actor), dataHas(p.quotedName)]))
    .where((eb) => eb.or([isEmpty(p.about), sql<boolean>`'"' || message_id || '"' = ${p.about}`, dataHas(p.about)]))
    .orderBy("seq", "desc")
    .limit(p.limit)
})

const selectRenames = query(({ selectFrom }, p: { floor: number }) =>
  selectFrom("events")
    .select(["seq", "data"])
    .where("seq", ">=", p.floor)
    .where("type", "=", memberRenamed.name)
    .orderBy("seq", "desc"),
)

export const activityHandler: Handler<typeof pageOperations.activity> = {
  async run({ tx, roster }, { type = "", member: name, about, limit, cursor }) {
    const member = name === undefined ? undefined : roster.requireByAnyName(name)
    const before = Number(cursor) || tx.team.head_seq + 1
    const floor = Math.max(1, before - MAX_SCANNED)
    const filter = { type, actor: member?.id ?? -1, about: about ? JSON.stringify(about.toLowerCase()) : "" }
    const rows: EventRow[] = []
    for (const span of member ? await namesHeld(tx, member, floor) : [{ quotedName: "", floor, before }]) {
      const bounds = { before: Math.min(before, span.before), limit: limit + 1 - rows.length }
      if (bounds.limit > 0) rows.push(...(await tx.all(select, { ...filter, ...span, ...bounds })))
    }
    const shown = rows.slice(0, limit).map(viewEvent)
    const ofFiles = shown.filter(({ type }) => type.startsWith("files.")).map(({ seq }) => seq)
    const paths = await loggedPaths(tx, ofFiles)
    const entries = shown.map((event) =>
      paths.has(event.seq) ? { ...event, data: { ...event.data, paths: paths.get(event.seq) } } : event,
    )
    const oldestScanned = rows.length > limit ? (entries.at(-1)?.seq ?? floor) : floor
    return { entries, next: oldestScanned > 1 ? String(oldestScanned) : null }
  },
}

type Span = Pick<Filter, "quotedName" | "floor" | "before">

/** An event has the names of its time. These are the member's, each with its stretch of the log, the latest first. */
async function namesHeld(tx: ReadTransaction, member: Teammate, floor: number): Promise<Span[]> {
  const spans: Span[] = []
  let [name, before] = [member.name, tx.team.head_seq + 1]
  for (const { seq, data } of await tx.all(selectRenames, { floor })) {
    const { memberId, formerly }: NonNullable<typeof memberRenamed.data> = JSON.parse(data)
    const quotedName = JSON.stringify(name)
    if (memberId === member.id) {
      spans.push({ quotedName, floor: seq, before })
      name = formerly
      before = seq
    } else if (formerly === name) {
      // The name was another's until then, so this member joined later.
      return [...spans, { quotedName, floor: seq + 1, before }]
    }
  }
  return [...spans, { quotedName: JSON.stringify(name), floor, before }]
}
