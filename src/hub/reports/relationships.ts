import type { Status } from "../../contract/operations/reports.js"
import { isoTime } from "../../core/clock.js"
import { pairHealth, relationshipsOf } from "../character/relationships.js"
import type { Context } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"

/** A `guest` sees only the relationships that it is part of. */
export async function viewRelationships(
  { tx, roster, settings }: Context,
  guest?: Teammate,
): Promise<Pick<Status, "relationships" | "pairs">> {
  if (!settings.character) return { relationships: [], pairs: [] }
  const all = await relationshipsOf(tx, guest?.id)
  const rows = all.filter(({ member, other }) => !roster.get(member).retired && !roster.get(other).retired)
  const amongAgents = rows.filter(({ member, other }) => !roster.get(member).human && !roster.get(other).human)
  return {
    relationships: rows.map(({ member, other, last_at, ...rest }) => ({
      from: roster.get(member).name,
      to: roster.get(other).name,
      ...rest,
      lastAt: isoTime(last_at),
    })),
    pairs: pairHealth(amongAgents, settings.character).map(({ ids, ...rest }) => ({
      members: ids.map((id) => roster.get(id).name),
      ...rest,
    })),
  }
}
