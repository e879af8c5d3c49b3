import { setTimeout as delay } from "node:timers/promises"
import type { Client } from "../../agent/sdk/client.js"
import { EarshotError } from "../../core/errors.js"
import { style } from "../helpers/terminal.js"
import { viewExplanation } from "../views/routing.js"
import { viewStandup } from "../views/standup.js"
import { viewStatus } from "../views/status.js"
import { viewChangedTask } from "../views/task.js"
import type { Narrator } from "./narrator.js"

const INTRODUCTION = `Ralph (lead), Tess (tester) and Ira (operations) ship a release, and Quinn is
Tess's buffer. They are plain scripts with no model, each a process of its own
on the SDK. The hub, the repository, the tests and the build are real.
Hard work tires them much faster than usual, to fit a day into a minute.`

/** The demo's script: what the human does, and waits for. */
export async function tellStory(narrator: Narrator, dir: string) {
  const { human, messages } = narrator
  const typed = (command: string, output?: string) =>
    narrator.say([style.bold(`$ earshot ${command}`), output].filter(Boolean).join("\n"))
  await narrator.say(`${INTRODUCTION}\n${style.dim(dir)}`)

  const order = await human.send("ralph", "Please ship version 1.2.0.", { kind: "request" })
  const outcome = await narrator.until(({ replyTo }) => replyTo === order.id)
  if (outcome.kind === "rejection") throw new EarshotError("internal", `the demo's release failed: ${outcome.text}`)
  await narrator.until(({ from, to, replyTo }) => from === "tess" && to.includes("ira") && replyTo !== null)

  const question = await human.send("general", "How big is the archive that we built?")
  await narrator.until(({ replyTo }) => replyTo === question.id)
  const routing = await human.call("explainRoute", { id: question.id })
  await typed(`route explain ${question.id}`, viewExplanation(routing))
  await narrator.until(({ kind }) => kind === "proposal")

  await typed("rest tess")
  await human.call("rest", { name: "tess" })
  await narrator.until(({ from, text }) => from === "tess" && text.includes("quinn") && !text.includes("earshot rest"))
  await untilOnline(human, "quinn")
  const task = await human.call("addTask", { title: "Run the tests on the release", owner: "tess" })
  await typed(`task add "${task.title}" --owner tess`, viewChangedTask(task))
  await narrator.until(({ from, ref }) => from === "earshot" && ref?.value === task.id)

  await human.call("ack", { ids: (await human.call("inbox", {})).messages.map(({ id }) => id) })
  const [board, standup] = [await human.call("tasks", {}), await human.call("standup", {})]
  await typed("status", viewStatus(await human.call("status", {})))
  await typed("standup", viewStandup(standup))
  return { messages, routing, ...board, standup }
}

/** A buffer that is offline is given nothing, and on a slow machine its process may still be starting. */
async function untilOnline(human: Client, name: string): Promise<void> {
  const isOffline = async () =>
    (await human.call("status", {})).members.some((member) => member.name === name && member.state === "offline")
  for (let tries = 0; tries < 600 && (await isOffline()); tries++) await delay(50)
}
