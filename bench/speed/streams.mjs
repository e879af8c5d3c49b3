// Throughput and latency, compared with plain inserts and with Redis Streams.
import { setTimeout as delay } from "node:timers/promises"
import { emptyInbox, withTeam } from "../team.mjs"
import { withBaselines } from "./baselines.mjs"
import { medians, TEXT, timed, times } from "./measuring.mjs"

const AT_ONCE = 64
const EACH = 25
const members = ["ralph", "tess"]

export const streams = () =>
  withBaselines((baselines) =>
    withTeam({ members }, (onSqlite) =>
      withTeam({ members, database: baselines.database }, async (onPostgres) => [
        ...(await throughput(baselines, onSqlite, onPostgres)),
        await latency(baselines, onSqlite),
      ]),
    ),
  )

async function perSecond(write) {
  const loop = async (lane) => {
    for (let count = 0; count < EACH; count++) await write(lane)
  }
  return (AT_ONCE * EACH * 1000) / (await timed(() => Promise.all(times(AT_ONCE, loop))))
}

async function sending(team) {
  const [ralph, tess] = await Promise.all(members.map(team.clientOf))
  return async () => {
    const rate = await perSecond(() => ralph.send("tess", TEXT))
    await emptyInbox(tess)
    return rate
  }
}

async function throughput(baselines, onSqlite, onPostgres) {
  const redis = await baselines.redisClient()
  const connections = await Promise.all(times(AT_ONCE, baselines.postgresClient))
  await connections[0].query("create table plain (id bigserial primary key, text text not null)")
  const insert = { name: "insert", text: "insert into plain (text) values ($1)", values: [TEXT] }
  const rates = await medians(7, {
    sqlite: await sending(onSqlite),
    postgres: await sending(onPostgres),
    inserts: () => perSecond((lane) => connections[lane].query(insert)),
    redis: () => perSecond(() => redis.xAdd("many", "*", { text: TEXT })),
  })
  return [
    { name: "64 sends at once : plain inserts", ours: rates.sqlite, theirs: rates.inserts, minRatio: 1.5 },
    { name: "64 sends at once : Redis Streams", ours: rates.sqlite, theirs: rates.redis, minRatio: 0.3 },
    {
      name: "64 sends at once on PostgreSQL : plain inserts",
      ours: rates.postgres,
      theirs: rates.inserts,
      minRatio: 0.5,
    },
  ].map((comparison) => ({ ...comparison, unit: "/s" }))
}

async function untilReceived(receiving, send) {
  // Give the reader time to acknowledge the last message and block again.
  await delay(30)
  const [time] = await Promise.all([timed(() => receiving), send()])
  return time
}

async function latency(baselines, team) {
  const [ralph, tess] = await Promise.all(members.map(team.clientOf))
  const [writer, reader] = await Promise.all(times(2, baselines.redisClient))
  const inbox = tess.inbox()[Symbol.asyncIterator]()
  let id = "0"
  const { ours, theirs } = await medians(301, {
    ours: () => untilReceived(inbox.next(), () => ralph.send("tess", TEXT)),
    theirs: () =>
      untilReceived(reader.xRead({ key: "one", id }, { BLOCK: 0 }), async () => {
        id = await writer.xAdd("one", "*", { text: TEXT })
      }),
  })
  await inbox.return()
  return { name: "from send to a waiting reader : Redis Streams", ours, theirs, unit: "ms", maxRatio: 2.5 }
}
