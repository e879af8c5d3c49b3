import type { pageOperations } from "../../../contract/operations/page.js"
import { deliveriesOf } from "../../mail/deliveries.js"
import { requireMessage } from "../../mail/messages.js"
import { type Builder, query } from "../../store/query.js"
import type { Handler } from "../../team/context.js"

/** Half of a page, so that a message opens in the middle of it. */
const NEWER = 25

function laterMessages({ selectFrom }: Builder, p: { after: number }) {
  return selectFrom("messages")
    .select("seq")
    .where("seq", ">", p.after)
    .orderBy("seq")
    .limit(NEWER + 1)
}

const selectLater = query(laterMessages)
const selectLaterInRoom = query((builder, p: { after: number; room: number }) =>
  laterMessages(builder, p).where("room", "=", p.room),
)
const selectLaterBetween = query(({ selectFrom }, p: { after: number; sender: number; recipient: number }) =>
  selectFrom("deliveries")
    .select("message as seq")
    .where("sender", "=", p.sender)
    .where("recipient", "=", p.recipient)
    .where("message", ">", p.after)
    .orderBy("message")
    .limit(NEWER + 1),
)

export const neighboursHandler: Handler<typeof pageOperations.neighbours> = {
  async run(call, input) {
    const { tx, roster } = call
    const { id, seq: after, room: roomId, sender } = await requireMessage(call, input.id)
    const room = roster.roomWithId(roomId)
    const within = (place: { room?: string; between?: string[] }, later: { seq: number }[]) => {
      const beyond = [...new Set(later.map(({ seq }) => seq))].sort((a, b) => a - b)[NEWER]
      return { id, ...place, cursor: beyond === undefined ? null : String(beyond) }
    }
    if (room) return within({ room: room.name }, await tx.all(selectLaterInRoom, { after, room: room.id }))

    const [only, another] = (await deliveriesOf(tx, after)).filter(({ copied }) => !copied)
    if (!only || another) return within({}, await tx.all(selectLater, { after }))
    const { recipient } = only
    return within({ between: [sender, recipient].map((member) => roster.get(member).name) }, [
      ...(await tx.all(selectLaterBetween, { after, sender, recipient })),
      ...(await tx.all(selectLaterBetween, { after, sender: recipient, recipient: sender })),
    ])
  },
}
