// The throughput of one team and one database: messages per second sent, taken and acknowledged through the SDK.
import { setTimeout as delay } from "node:timers/promises"
import { dist, loadFaultModules, machine, parseOptions } from "./harness.mjs"
import { median } from "./median.mjs"

const { seconds, rounds } = parseOptions({
  seconds: [8, "how long each case runs"],
  rounds: [3, "runs of each case"],
})
const { Cluster, formatTable } = await loadFaultModules("cluster/cluster", "report")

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
    agents: Object.fromEntries(names.map((agent) => [agent, []])),
    lease: 60_000,
    reply: 60_000,
    settings: { limits },
  }
}

/** The sender waits for its reader after each batch, so that only messages that were fully delivered are counted. */
async function pump(sender, reader, inFlight, tally) {
  while (!tally.isOver) {
    await Promise.all(Array.from({ length: inFlight }, () => sender.send(reader.name, TEXT)))
    const { messages } = await reader.call("take", { limit: 1000 })
    await reader.call("ack", { ids: messages.map(({ id }) => id) })
    tally.count += messages.length
  }
}

async function measure({ database, teams, hubs }) {
  const cluster = new Cluster({ database, dist, hubs, hasProxies: false })
  const plans = Array.from({ length: teams }, (_, index) => planFor(`team${index}`))
  try {
    await cluster.start(plans)
    const tally = { count: 0, isOver: false }
    const loops = plans.flatMap(({ name }) =>
      Array.from({ length: PAIRS }, async (_, pair) => {
        const [sender, reader] = [
          await cluster.connect(name, `sender${pair}`, pair),
          await cluster.connect(name, `reader${pair}`, pair + 1),
        ]
        await pump(sender, reader, IN_FLIGHT / PAIRS / teams, tally)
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
    cluster.destroy()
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
console.log(
  formatTable({ "a second": column(Math.round), "× SQLite": column((rate) => (rate / medians[0][1]).toFixed(2)) }),
)
