import type { OutputOf } from "../../contract/operation.js"
import type { briefingOperations } from "../../contract/operations/briefing.js"
import { listed } from "../../core/text.js"
import type { Handler } from "../team/context.js"

type Say = typeof briefingOperations.say

export const sayHandler: Handler<Say> = {
  async run(call, { text, display }) {
    const { roster, waits } = call
    const to = roster.humans.map(({ name }) => name)
    const receipt = await call.sendMessage(call, { to, kind: "say", text, display })
    const listening = roster.humans.filter(({ id }) => waits.isListening(id)).map(({ name }) => name)
    const note =
      listening.length > 0
        ? `${listed(listening)} ${listening.length === 1 ? "is" : "are"} listening.`
        : "Nobody is listening now. It waits in the human's inbox."
    return { ...receipt, notes: [note, ...receipt.notes], listening }
  },
  repeat: { neverExpires: true, restore: async (_, first) => ({ ...(first as OutputOf<Say>), duplicate: true }) },
}
