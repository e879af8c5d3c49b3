import { messageWithdrawn } from "../../contract/events/mail.js"
import type { AuditEvent, reportOperations } from "../../contract/operations/reports.js"
import { isoTime } from "../../core/clock.js"
import { isInRoomOf, isVisibleTo, requireMessage, viewerOf } from "../mail/messages.js"
import { type Builder, query } from "../store/query.js"
import type { EventRow } from "../store/tables.js"
import type { Call, Handler } from "../team/context.js"

interface Filter {
  viewer: number
  after: number
  limit: number
  tag: string
  message: number
}

/** A human, whose `viewer` is negative, sees all. An agent sees its own actions, its mail, and changes to the team. */
function visibleEvents(builder: Builder, p: Filter) {
  const { selectFrom, team } = builder
  return selectFrom("events")
    .selectAll()
    .where("events.seq", ">", p.after)
    .where((eb) =>
      eb.or([
        eb(eb.val(p.viewer), "<", eb.lit(0)),
        eb("events.actor", "=", p.viewer),
        eb("events.type", "like", "member.%"),
        eb("events.type", "like", "team.%"),
        eb.exists(
          eb
            .selectFrom("messages")
            .select("messages.seq")
            .where("messages.team", "=", team)
            .whereRef("messages.seq", "=", "events.message")
            .where((inner) =>
              inner.or([
                isVisibleTo(builder, inner as never, p.viewer),
                // Anyone in the room may have read the post, and must learn that it was withdrawn.
                inner.and([
                  inner("events.type", "=", messageWithdrawn.name),
                  isInRoomOf(builder, inner as never, p.viewer),
                ]),
              ]),
            ),
        ),
      ]),
    )
    .limit(p.limit)
}

function queriesInOrder(order: "asc" | "desc") {
  const ordered = (builder: Builder, p: Filter) => visibleEvents(builder, p).orderBy("events.seq", order)
  return {
    all: query(ordered),
    ofMessage: query((builder, p: Filter) => ordered(builder, p).where("events.message", "=", p.message)),
    tagged: query((builder, p: Filter) =>
      ordered(builder, p).where("events.message", "in", (eb) =>
        eb
          .selectFrom("tags")
          .select("tags.message")
          .where("tags.team", "=", builder.team)
          .where("tags.tag", "=", p.tag),
      ),
    ),
  }
}

const forwards = queriesInOrder("asc")
const backwards = queriesInOrder("desc")

export const auditHandler: Handler<typeof reportOperations.audit> = {
  async run(call: Call, { tag, message, after, limit, listening }) {
    const { tx, speaker, wait } = call
    const about = message === undefined ? undefined : (await requireMessage(call, message)).seq
    // With a cursor the log is read forwards from there. Without one, the latest events are returned.
    const from = after === undefined ? backwards : forwards
    const selection = (about && from.ofMessage) || (tag && from.tagged) || from.all
    const filter = { viewer: viewerOf(speaker), after: after ?? 0, limit, tag: tag ?? "", message: about ?? 0 }
    const rows = filter.after < tx.team.head_seq ? await tx.all(selection, filter) : []
    if (after !== undefined && rows.length === 0 && !wait.isOver)
      return wait.park(speaker.id, { for: "event", isListening: listening })
    if (listening) call.waits.noteListenerServed(speaker.id)
    if (after === undefined) return { events: rows.reverse().map(viewEvent), cursor: tx.team.head_seq }

    const last = rows.length === limit ? rows.at(-1) : undefined
    return { events: rows.map(viewEvent), cursor: last?.seq ?? tx.team.head_seq }
  },
  // Watching the log is no sign that a member is at work.
  skipsPresence: true,
}

export function viewEvent({ seq, at, type, actor_name, message_id, data, hash }: EventRow): AuditEvent {
  return { seq, at: isoTime(at), type, actor: actor_name, message: message_id, data: JSON.parse(data), hash }
}
