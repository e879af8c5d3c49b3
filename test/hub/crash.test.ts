import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { newRepository } from "../support/cli.js"
import { isAlive, signalIfAlive } from "../support/processes.js"
import { connectAs } from "../support/sdk.js"

const KILLS = 25
const SEED = Number(process.env.CRASH_SEED ?? 20_300_107)
const [SDK_SENDERS, READERS] = [
  ["ann", "bob", "cyd"],
  ["tess", "ira"],
]
const SENDERS = [...SDK_SENDERS, "shell"]

/** Whole numbers from 1 to `most`, the same ones for the same seed (Park and Miller's generator). */
function seededRandom(seed) {
  let state = seed
  return (most) => {
    state = (state * 48_271) % 2_147_483_647
    return 1 + (state % most)
  }
}

/** Kills the hub after a random number of receipts, until it has killed enough different processes. */
function newKiller(repo) {
  const random = seededRandom(SEED)
  const killed = new Set()
  let receiptsToGo = random(60)
  return {
    survivors: () => [...killed].filter(isAlive),
    isDone: () => killed.size >= KILLS,
    onReceipt() {
      if (--receiptsToGo > 0 || killed.size >= KILLS) return
      const pid = pidInHubFile(repo)
      if (!pid || killed.has(pid)) return
      // The delay moves the moment away from the end of a commit, to any point of the hub's work.
      setTimeout(() => signalIfAlive(pid, "SIGKILL"), random(10))
      killed.add(pid)
      receiptsToGo = random(60)
    },
  }
}

function pidInHubFile(repo) {
  try {
    return JSON.parse(readFileSync(join(repo.path, ".git", "earshot", "hub.json"), "utf8")).pid
  } catch {
    return null
  }
}

/** Oldest first. */
async function wholeHistory(human, cursor) {
  const { messages, next } = await human.call("history", { limit: 1000, cursor })
  return [...(next ? await wholeHistory(human, next) : []), ...messages.reverse()]
}

test(`through ${KILLS} kills at random moments, every receipted message is stored once and delivered in order`, {
  timeout: 300_000,
}, async () => {
  const repo = newRepository(`members: [${[...SENDERS, ...READERS]}]\n`)
  const human = await connectAs(repo, "human")
  const killer = newKiller(repo)
  const receipted = Object.fromEntries(SENDERS.map((name) => [name, []]))
  const handled = Object.fromEntries(READERS.map((name) => [name, []]))

  async function keepSending(name, send, largestBurst) {
    const random = seededRandom(SEED + SENDERS.indexOf(name) + 1)
    const sendOne = async (position) => {
      const to = [[READERS[0]], [READERS[1]], READERS][random(3) - 1]
      const text = `${name} ${position} ${"x".repeat(random(3000))}`
      const { id } = await send(to, text)
      receipted[name][position] = { id, to, text }
      killer.onReceipt()
    }
    for (let sent = 0; !killer.isDone(); ) {
      await Promise.all(Array.from({ length: random(largestBurst) }, () => sendOne(sent++)))
    }
  }

  const readers = await Promise.all(READERS.map((name) => connectAs(repo, name)))
  const reading = readers.map(async (me) => {
    for await (const { id, from } of me.inbox()) handled[me.name].push({ id, from })
  })
  const senders = await Promise.all(SDK_SENDERS.map((name) => connectAs(repo, name)))
  const sending = [
    ...senders.map((me) => keepSending(me.name, me.send, 6)),
    keepSending("shell", (to, text) => repo.as("shell").json("send", to.join(), text), 1),
  ]
  await Promise.race([Promise.all(sending), ...reading])

  await expect.poll(killer.survivors).toEqual([])
  const unread = async () => (await human.call("status", {})).members.filter((member) => member.unread > 0)
  await expect.poll(unread, { timeout: 120_000, interval: 200 }).toEqual([])
  await Promise.all([...readers.map((me) => me.close()), ...reading])

  const stored = await wholeHistory(human)
  expect(stored).toHaveLength(Object.values(receipted).flat().length)
  for (const sender of SENDERS) {
    const fromSender = (messages) => messages.filter(({ from }) => from === sender)
    expect(fromSender(stored).map(({ id, to, text }) => ({ id, to, text }))).toEqual(receipted[sender])
    for (const reader of READERS) {
      // At least once: a message may come again, but never before an earlier one has come.
      const arrived = [...new Set(fromSender(handled[reader]).map(({ id }) => id))]
      const expected = receipted[sender].filter(({ to }) => to.includes(reader)).map(({ id }) => id)
      expect(arrived, `from ${sender} to ${reader}, with seed ${SEED}`).toEqual(expected)
    }
  }
  expect(await repo.json("audit", "verify")).toMatchObject({ ok: true })
})
