import type { ModelRequest, Reply, Script } from "../../test/clients/harness/model/script.js"
import { answer, COUNTER_QUESTION, GO_AHEAD, type Mail, mailIn, RING_QUESTION, tell } from "./mail.js"

/** One piece of work. It yields the model's replies, and gets the request that follows each. */
export type Errand = Generator<Reply | Promise<Reply>, void, ModelRequest>

/** The model of the lead or the reviewer. It does an errand for each message, in order, and then ends its turn. */
export function colleague(errandFor: (mail: Mail) => Errand, first?: Errand): Script {
  const errands = first ? [first] : []
  const seen = new Set<string>()
  /** For each worker in a ring, its request, which is answered only after the counter-question. */
  const withheld = new Map<string, string>()

  function* handle(mail: Mail): Errand {
    const owed = mail.replyTo && withheld.get(mail.from)
    if (mail.text.startsWith(RING_QUESTION)) {
      withheld.set(mail.from, mail.id)
      yield tell(mail.from, COUNTER_QUESTION, "request")
    } else if (owed) {
      withheld.delete(mail.from)
      yield answer(owed, "It is called colour.")
    } else if (mail.kind === "request") yield answer(mail.id, GO_AHEAD)
    else yield* errandFor(mail)
  }

  return (request) => {
    for (const mail of mailIn(request.latest)) {
      if (!seen.has(mail.id)) errands.push(handle(mail))
      seen.add(mail.id)
    }
    for (; errands.length > 0; errands.shift()) {
      const { value } = errands[0].next(request)
      if (value) return value
    }
    return { say: "Nothing is left for me to do now." }
  }
}
