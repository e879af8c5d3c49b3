import type { Message } from "../../../contract/message.js"
import { formatBody } from "../../../contract/wording/frame.js"
import { withoutFolder } from "../../../contract/wording/ref.js"
import type { HostedTurn } from "../driver.js"
import { loadHistory } from "../history.js"

// What an A2A agent is sent, in the JSON of the wire.

export function contentFor(main: Message, recap = "") {
  const text = formatBody({ ...main, ref: withoutFolder(main.ref), data: null, tags: [] })
  const parts = [recap, text].filter(Boolean).map((part) => ({ text: part }))
  return {
    parts: [...parts, ...(main.data === null ? [] : [{ data: main.data }])],
    metadata: {
      earshot: {
        id: main.id,
        from: main.from,
        kind: main.kind,
        ...(main.fromHuman && { fromHuman: true, via: main.via }),
      },
    },
  }
}

/** What the agent has been sent and has said in this thread. Without it, the answer to a question would mean nothing. */
export async function recapFor(turn: HostedTurn): Promise<string> {
  const history = await loadHistory(turn, [{ thread: turn.main.thread }])
  const lines = history
    .filter(
      ({ via, from, to }) => via !== "hub" && (from === turn.name || to.includes(turn.name) || from === turn.main.from),
    )
    .reverse()
    .map(
      (one) =>
        `${one.from === turn.name ? "You" : one.from}: ${formatBody({ ...one, ref: withoutFolder(one.ref), tags: [] })}`,
    )
  return lines.length > 0 ? ["Earlier in this conversation:", ...lines, "The new message follows.\n"].join("\n\n") : ""
}
