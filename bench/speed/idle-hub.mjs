// What a hub costs while nothing happens and a reader waits for mail.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { setTimeout as delay } from "node:timers/promises"
import { residentMiB } from "./measuring.mjs"

/** In seconds. While settling, V8 frees the memory that startup has left behind. */
const [SETTLING, WATCHING] = [25, 60]

/** The number of times that a process's main thread has gone to sleep. */
function wakeUpsOf(pid) {
  return Number(/^voluntary_ctxt_switches:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1])
}

async function startNode(script, env) {
  const node = spawn(process.execPath, ["-e", `${script}; console.log()`], { env })
  await once(node.stdout, "data")
  return node
}

export async function idleHub({ pid, env, clientOf }) {
  const bare = await startNode("process.stdin.resume()", env)
  const poller = await startNode("setInterval(() => {}, 1000)", env)
  const reader = await clientOf("tess")
  const waiting = reader.inbox()[Symbol.asyncIterator]().next()
  try {
    await delay(SETTLING * 1000)
    const before = [pid, poller.pid].map(wakeUpsOf)
    await delay(WATCHING * 1000)
    const [ours, theirs] = [pid, poller.pid].map((each, index) => wakeUpsOf(each) - before[index])
    return [
      { name: "idle hub : bare Node", ours: residentMiB(pid), theirs: residentMiB(bare.pid), unit: "MiB", maxRatio: 2 },
      { name: "its wake-ups : polling once a second", ours, theirs, unit: "/min" },
    ]
  } finally {
    for (const node of [bare, poller]) node.kill()
    await reader.close()
    await waiting
  }
}
