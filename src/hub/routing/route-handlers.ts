import type { routingOperations } from "../../contract/operations/routing.js"
import type { Explanation } from "../../contract/routing.js"
import { isoTime } from "../../core/clock.js"
import { EarshotError } from "../../core/errors.js"
import { requireMessage, type StoredMessage, viewOutcome } from "../mail/messages.js"
import type { Call, Context, Handlers, WriteCall } from "../team/context.js"
import { submitClaim } from "./claims.js"
import { override } from "./overrides.js"
import { findRouting, isUndecided, outcomeOf, type StoredRouting } from "./routings.js"

export const routeHandlers = {
  explainRoute: {
    async run(call, { id }) {
      const { post, routing } = await requireRouting(call, id)
      if (isUndecided(routing) && !call.wait.isOver) return call.wait.park(call.speaker.id, { for: "event" })
      return explain(call, post, routing)
    },
  },
  claimRoute: { run: (call, input) => reroute(call, { ...input, action: "claim" }, submitClaim) },
  deferRoute: { run: (call, input) => reroute(call, { ...input, action: "defer" }, submitClaim) },
  synthesizeRoute: { run: (call, input) => reroute(call, { ...input, action: "synthesize" }, submitClaim) },
  overrideRoute: { run: (call, input) => reroute(call, input, override) },
} satisfies Partial<Handlers<typeof routingOperations>>

async function requireRouting(call: Call, id: string): Promise<{ post: StoredMessage; routing: StoredRouting }> {
  const post = await requireMessage(call, id)
  const routing = await findRouting(call.tx, post.seq)
  if (routing) return { post, routing }
  const why =
    post.room === null ? "it was not posted in a room" : "only a human's posts, and an agent's questions and flags, are"
  throw new EarshotError("not_found", `${id} was not routed: ${why}.`)
}

async function reroute<const Input extends { id: string }>(
  call: WriteCall,
  input: Input,
  apply: (
    call: WriteCall,
    post: StoredMessage,
    routing: StoredRouting,
    input: NoInfer<Input>,
  ) => Promise<StoredRouting>,
): Promise<Explanation> {
  const { post, routing } = await requireRouting(call, input.id)
  if (post.withdrawn) throw new EarshotError("withdrawn", `${post.id} was withdrawn.`)
  return explain(call, post, await apply(call, post, routing, input))
}

function explain({ roster }: Context, post: StoredMessage, routing: StoredRouting): Explanation {
  const nameOf = (id: number) => roster.get(id).name
  return {
    ...viewOutcome(roster, outcomeOf(routing)),
    id: post.id,
    room: roster.roomWithId(post.room)?.name ?? "",
    scores: routing.standings.map(({ id, score, evidence }) => ({ name: nameOf(id), score, evidence })),
    claims: routing.claims.map(({ from, to, at, ...claim }) => ({
      ...claim,
      from: nameOf(from),
      to: to === null ? null : nameOf(to),
      at: isoTime(at),
    })),
    steps: routing.steps.map(({ at, text }) => ({ at: isoTime(at), text })),
  }
}
