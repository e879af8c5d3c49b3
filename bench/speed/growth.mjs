// Whether a team gets slower or larger as its history grows.
import assert from "node:assert/strict"
import { emptyInbox, withTeam } from "../team.mjs"
import { medians, residentMiB, TEXT, timed, times } from "./measuring.mjs"

const members = times(200, (index) => `agent${index}`)
const AT_ONCE = 50

/** Each member in turn writes to the next, who reads it. */
async function fill(clients, count) {
  for (let turn = 0; turn * AT_ONCE < count; turn++) {
    const [sender, reader] = [turn, turn + 1].map((index) => clients[index % clients.length])
    await Promise.all(times(AT_ONCE, () => sender.send(reader.name, TEXT)))
    await emptyInbox(reader)
  }
}

const OPERATIONS = {
  async send({ sender, reader }) {
    const time = await timed(() => sender.send(reader.name, TEXT))
    await emptyInbox(reader)
    return time
  },
  async read({ sender, reader }) {
    await sender.send(reader.name, TEXT)
    return timed(async () => assert.equal(await emptyInbox(reader), 1))
  },
  status: ({ human }) => timed(() => human.call("status", {})),
  standup: ({ human }) => timed(() => human.call("standup", {})),
  history: ({ human }) => timed(() => human.call("history", {})),
}

async function clientsOf(team) {
  const [human, ...agents] = await Promise.all(["human", ...members].map(team.clientOf))
  return { human, agents, sender: agents[0], reader: agents[1] }
}

export const growth = (stored) =>
  withTeam({ members }, (largeTeam) =>
    withTeam({ members }, async (smallTeam) => {
      const [large, small] = await Promise.all([largeTeam, smallTeam].map(clientsOf))
      const against = (share) => `${stored.toLocaleString("en")} stored : ${(stored * share).toLocaleString("en")}`
      await fill(large.agents, stored * 0.1)
      const theirs = residentMiB(largeTeam.pid)
      await fill(large.agents, stored * 0.9)
      const memory = { name: `memory with ${against(0.1)}`, ours: residentMiB(largeTeam.pid), theirs, unit: "MiB" }
      await fill(small.agents, stored * 0.01)

      const comparisons = []
      for (const [name, measure] of Object.entries(OPERATIONS)) {
        const measured = await medians(51, { ours: () => measure(large), theirs: () => measure(small) })
        comparisons.push({ name: `${name} with ${against(0.01)}`, ...measured, unit: "ms", maxRatio: 1.25 })
      }
      // Level, within what the garbage collector's timing adds.
      return [...comparisons, { ...memory, maxRatio: 1.1 }]
    }),
  )
