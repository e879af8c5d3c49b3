import fc from "fast-check"
import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam, THREE_AGENTS } from "../../../test/support/team.js"

const agent = fc.constantFrom("ralph", "tess", "ira")
// Counted back from the latest message.
const recent = fc.nat(3)

const step = fc.oneof(
  {
    weight: 2,
    arbitrary: fc.record({
      do: fc.constant("request"),
      by: agent,
      to: fc.subarray(["ralph", "tess", "ira"], { minLength: 1 }),
      deadline: fc.constantFrom(undefined, "5m"),
    }),
  },
  {
    weight: 5,
    arbitrary: fc.record({
      do: fc.constant("reply"),
      by: agent,
      on: fc.nat(1),
      kind: fc.constantFrom("response", "rejection", "status_update"),
    }),
  },
  { weight: 4, arbitrary: fc.record({ do: fc.constantFrom("withdraw", "replace"), on: recent }) },
  { weight: 2, arbitrary: fc.record({ do: fc.constantFrom("pause", "resume", "retire", "join", "read"), by: agent }) },
  { weight: 1, arbitrary: fc.record({ do: fc.constant("wait"), time: fc.constantFrom("6m", "31m") }) },
)

async function play({ as, human, clock }, steps) {
  const sent = []
  const requests = []
  const send = async (by, body) => {
    const { id, request } = await as(by).call("send", { text: "Hello", ...body })
    sent.unshift({ id, by })
    if (request) requests.unshift(id)
  }
  const actions = {
    request: ({ by, to, deadline }) => send(by, { kind: "request", to, deadline }),
    reply: ({ by, on, kind }) => requests[on] && send(by, { replyTo: requests[on], kind }),
    withdraw: ({ on }) => sent[on] && as(sent[on].by).withdraw(sent[on].id),
    replace: ({ on }) => sent[on] && send(sent[on].by, { replaces: sent[on].id }),
    read: ({ by }) => as(by).read(),
    wait: ({ time }) => clock.advance(time),
  }
  // Many steps make no sense where they fall, and are refused. An error inside the hub fails the test through its log.
  for (const one of steps)
    await Promise.allSettled([(actions[one.do] ?? (({ by }) => human.call(one.do, { name: by })))(one)])
  return requests
}

onEachDatabase((dialect) => {
  test("after any sequence of steps, a request ends up answered, withdrawn, or on the human's list exactly once", async () => {
    await fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 30, size: "max" }), async (steps) => {
        const team = await startTeam(dialect, `${THREE_AGENTS}timing: { reply: 10m }`)
        const { human, clock, pending } = team
        const requests = await play(team, steps)
        await human.call("resume", {})
        await clock.advance("10m")

        const { messages } = await human.call("history", { limit: 1000 })
        // A ring of requests that are all still open is on the list too, as a deadlock.
        const list = (await pending()).filter(({ kind }) => kind !== "stall")
        for (const { id, request, withdrawn } of messages.filter(({ id }) => requests.includes(id))) {
          const ending = {
            answered: messages.some(
              (reply) => reply.replyTo === id && !reply.withdrawn && reply.kind !== "status_update",
            ),
            withdrawn,
            timed_out: true,
          }
          expect(ending[request.state], request.state).toBe(true)
          expect(list.filter(({ summary }) => summary.includes(id))).toHaveLength(request.state === "timed_out" ? 1 : 0)
        }
        expect(await human.call("verify", {})).toMatchObject({ ok: true })
      }),
      // Each run keeps its connections until the test ends, and PostgreSQL allows only so many.
      { seed: 20300107, numRuns: dialect === "sqlite" ? 60 : 6, endOnFailure: true },
    )
  })
})
