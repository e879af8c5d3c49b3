import { sql } from "kysely"
import type { pageOperations } from "../../../contract/operations/page.js"
import { query } from "../../store/query.js"
import type { Handler } from "../../team/context.js"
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

export const activityHandler: Handler<typeof pageOperations.activity> = {
  async run({ tx, roster }, { type = "", member: name, about, limit, cursor }) {
    const member = name === undefined ? undefined : roster.require(name)
    const before = Number(cursor) || tx.team.head_seq + 1
    const floor = Math.max(1, before - MAX_SCANNED)
    const rows = await tx.all(select, {
      before,
      floor,
      type,
      actor: member?.id ?? -1,
      quotedName: member ? JSON.stringify(member.name) : "",
      about: about ? JSON.stringify(about.toLowerCase()) : "",
      limit: limit + 1,
    })
    const entries = rows.slice(0, limit).map(viewEvent)
    const oldestScanned = rows.length > limit ? (entries.at(-1)?.seq ?? floor) : floor
    return { entries, next: oldestScanned > 1 ? String(oldestScanned) : null }
  },
}
