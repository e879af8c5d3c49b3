// How many messages a second one team and one database carry: sent, taken and confirmed, through the SDK with tokens.
import { setTimeout as delay } from "node:timers/promises"
import { dist, load, machine, numbers } from "./harness.mjs"
import { median } from "./median.mjs"

const { seconds, rounds } = numbers({ seconds: [8, "how long each case runs"], rounds: [3, "runs of each case"] })
const { Rig, table } = await load("cluster/cluster", "report")

const TEXT = "x".repeat(300)
const IN_FLIGHT = 96
const PAIRS = 3
const CASES = {
  "SQLite, 1 team": { database: "sqlite", teams: 1, hubs: 1 },
  "PostgreSQL, 1 team, 1 hub": { database: "postgres", teams: 1, hubs: 1 },
  "PostgreSQL, 1 team, 3 hubs": { database: "postgres", teams: 1, hubs: 3 },
  "PostgreSQL, 8 teams, 3 hubs": { database: "postgres", teams: 8, hubs: 3 },
}

function planFor(name) {
  const names = Array.from({ length: PAIRS }, (_, pair) => [`sender${pair}`, `reader${pair}`]).flat()
  const limits = { chain: 0, rate: 1_000_000, burst: 1_000_000 }
  return {
    name,
    agents: Object.fromEntries(names.map((one) => [one, []])),
    lease: 60_000,
    reply: 60_000,
    settings: { limits },
  }
}

/** The sender stays a little ahead of its reader, so that what is counted is carried all the way. */
async function carry(sender, reader, inFlight, tally) {
  while (!tally.isOver) {
    await Promise.all(Array.from({ length: inFlight }, () => sender.send(reader.name, TEXT)))
    const { messages } = await reader.call("take", { limit: 1000 })
    await reader.call("ack", { ids: messages.map(({ id }) => id) })
    tally.count += messages.length
  }
}

async function measure({ database, teams, hubs }) {
  const rig = new Rig({ database, dist, hubs, hasProxies: false })
  const plans = Array.from({ length: teams }, (_, index) => planFor(`team${index}`))
  try {
    await rig.start(plans)
    const tally = { count: 0, isOver: false }
    const loops = plans.flatMap(({ name }) =>
      Array.from({ length: PAIRS }, async (_, pair) => {
        const [sender, reader] = [
          await rig.connect(name, `sender${pair}`, pair),
          await rig.connect(name, `reader${pair}`, pair + 1),
        ]
        await carry(sender, reader, IN_FLIGHT / PAIRS / teams, tally)
      }),
    )
    await delay(2000)
    const [before, began] = [tally.count, performance.now()]
    await Promise.race([delay(seconds * 1000), Promise.all(loops)])
    const rate = ((tally.count - before) * 1000) / (performance.now() - began)
    tally.isOver = true
    await Promise.all(loops)
    return rate
  } finally {
    rig.destroy()
  }
}

console.log(
  `${machine}\n${IN_FLIGHT} messages of ${TEXT.length} bytes in flight; the median of ${rounds} runs of ${seconds} s\n`,
)
const rates = Object.fromEntries(Object.keys(CASES).map((name) => [name, []]))
for (let round = 0; round < rounds; round++)
  for (const [name, shape] of Object.entries(CASES)) rates[name].push(await measure(shape))
const medians = Object.entries(rates).map(([name, all]) => [name, median(all)])
const column = (cell) => Object.fromEntries(medians.map(([name, rate]) => [name, cell(rate)]))
console.log(table({ "a second": column(Math.round), "× SQLite": column((rate) => (rate / medians[0][1]).toFixed(2)) }))
