import type { Status } from "../../contract/operations/reports.js"
import { isoTime } from "../../core/clock.js"
import { pairHealth, relationshipsOf } from "../character/relationships.js"
import type { RelationshipRow } from "../store/tables/character.js"
import type { Context } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"

/** `viewer` is a guest, who sees only those that it has a part in. */
async function visibleRelationships({ tx, roster, settings }: Context, viewer?: Teammate): Promise<RelationshipRow[]> {
  const rows = settings.character ? await relationshipsOf(tx, viewer?.id) : []
  return rows.filter(({ member, other }) => !roster.get(member).retired && !roster.get(other).retired)
}

export async function viewRelationships(
  context: Context,
  viewer?: Teammate,
): Promise<Pick<Status, "relationships" | "pairs">> {
  const { roster, settings } = context
  const rows = await visibleRelationships(context, viewer)
  const amongAgents = rows.filter(({ member, other }) => !roster.get(member).human && !roster.get(other).human)
  return {
    relationships: rows.map(({ member, other, last_at, ...rest }) => ({
      from: roster.get(member).name,
      to: roster.get(other).name,
      ...rest,
      lastAt: isoTime(last_at),
    })),
    pairs: (settings.character ? pairHealth(amongAgents, settings.character) : []).map(({ ids, ...rest }) => ({
      members: ids.map((id) => roster.get(id).name),
      ...rest,
    })),
  }
}
