// A team of 200 in the middle of its day, with 5,000 tasks, of which 500 are unfinished.
import { emptyInbox } from "../team.mjs"

const WORKERS = Array.from({ length: 198 }, (_, index) => `worker-${index + 1}`)
const [FINISHED, ACTIVE, BLOCKED, ASSIGNED, LATER, UNOWNED] = [4500, 160, 20, 120, 100, 100]
const TEXT = "Prices must be **whole cents**, also with a discount. Add a test, and keep the API as it is. ".repeat(4)

// The agents here make no calls while the page loads, which must not make them all stall.
export const LARGE_TEAM = `name: bench
limits: { chain: 0 }
timing: { offline: 2h, silent: 2h, nudge: 2h }
members:
  lena: { role: lead }
${WORKERS.map((name) => `  ${name}: { role: worker, profile: "Writes and tests the code of one service." }`).join("\n")}
`

export async function fillLargeTeam(team) {
  const [human, lead, ...workers] = await Promise.all(["human", "lena", ...WORKERS].map(team.clientOf))
  const add = (index, task) => lead.call("addTask", { title: `Round the prices of shop ${index}`, text: TEXT, ...task })
  /** Spreads `count` steps over the workers, who all work at once. */
  const spread = (count, step) =>
    Promise.all(
      workers.map(async (worker, first) => {
        for (let index = first; index < count; index += workers.length) await step(worker, WORKERS[first], index)
      }),
    )
  const claim = async (worker, owner, index) => worker.call("claimTask", { id: (await add(index, { owner })).id })

  await spread(FINISHED, async (worker, owner, index) => {
    const { id } = await claim(worker, owner, index)
    if (index % 25 === 0) await lead.call("cancelTask", { id })
    else await worker.call("finishTask", { id, result: "Done, and the tests pass.", failed: index % 25 === 1 })
    await worker.send(WORKERS[(index + 1) % WORKERS.length], `${id} has changed the cart.`, { kind: "inform" })
  })
  await Promise.all([lead, ...workers].map(emptyInbox))

  const begun = []
  await spread(ACTIVE + BLOCKED, async (worker, owner, index) => {
    const { id } = await claim(worker, owner, index)
    begun.push(id)
    await worker.call("progressTask", { id, text: "The rounding is in. Checking the tax lines." })
    if (index >= ACTIVE) await worker.call("blockTask", { id, why: "The tax service is down." })
    await worker.send("human", `I have begun ${id}.`, { kind: "inform" })
  })
  await spread(ASSIGNED, (_, owner, index) => add(index, { owner }))
  await spread(LATER, (_, owner, index) => add(index, { owner, after: begun[index] }))
  await spread(UNOWNED, (_, __, index) => add(index, {}))
  await spread(5, (worker) => worker.call("say", { text: "The rounding is nearly in." }))
  await spread(2, (worker) =>
    worker.send("human", "Round half a cent up?", { kind: "request", options: ["Up", "Down"] }),
  )
  for (const name of WORKERS.slice(10, 13)) await human.call("pause", { name })
}
