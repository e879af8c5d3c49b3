import type { Erase, Send } from "../history.js"
import type { Project } from "./projects.js"
import { LEAVER, PLANNER, requireAccepted, type ScenarioClients, WORKERS } from "./scenario-clients.js"
import { PRIVATE_ROOM } from "./sending.js"
import { messageText, secretText, uniqueText } from "./texts.js"

const [ADA, BEN, CY] = WORKERS

/**
 * Each scenario writes secret text beside text that must survive, and erases the secrets. Its tasks are then finished.
 */
export const ERASURES = {
  async messages(project) {
    const { clients } = project
    const toErase = await sendSecrets(clients, ADA)
    const [{ receipt }] = toErase
    await Promise.all([
      clients.send(ADA, { to: BEN, text: messageText("read") }),
      clients.send(CY, { to: BEN, text: messageText("read", `about ${receipt.id}`) }),
      clients.send(ADA, { to: CY, text: messageText("read"), ref: `message:${receipt.id}` }),
    ])
    const named = toErase.map(({ receipt }) => ({ message: receipt.id }))
    await erase(project, named, toErase)
  },

  async task(project) {
    const before = await project.add({ owner: ADA })
    const task = await project.add({ owner: BEN, after: [before], ...secretRequest() })
    await project.add({ owner: CY, after: [task] })
    await project.finish(before)
    requireAccepted(await project.step(BEN, "progress", task, { text: secretText("Note") }))
    await project.finish(task, { result: secretText("Result") })
    await sendLookAlikes(project.clients, task)
    await erase(project, [{ task }], [])
  },

  async member(project) {
    const { clients } = project
    const [own, applyEdits, blocked, toErase] = await Promise.all([
      project.add({ owner: ADA, ...secretRequest() }, LEAVER),
      project.add({ owner: LEAVER }),
      project.add({}),
      sendSecrets(clients, LEAVER),
    ])
    const steps = await Promise.all([
      project.step(ADA, "progress", own, { text: uniqueText("Note") }),
      project.edit(applyEdits, { text: secretText("New request") }, LEAVER),
      project.step(LEAVER, "progress", blocked, { text: secretText("Note") }),
      project.step(LEAVER, "block", blocked, { why: secretText("Reason") }),
    ])
    steps.forEach(requireAccepted)
    await Promise.all([
      project.add({ owner: BEN, reviews: own }, "human"),
      project.finish(own),
      project.finish(applyEdits, { result: secretText("Result") }),
      project.step(PLANNER, "unblock", blocked),
      sendLookAlikes(clients, own),
    ])
    await erase(project, [{ member: LEAVER }], toErase)
  },
} satisfies Record<string, (project: Project) => Promise<void>>

function secretRequest() {
  return { title: secretText("Title"), text: secretText("Request") }
}

/** Sends a message, an open request, and a question to a room. */
function sendSecrets(clients: ScenarioClients, from: string): Promise<Send[]> {
  return Promise.all([
    clients.send(from, { to: BEN, text: secretText("read") }),
    clients.send(from, { to: CY, kind: "request", text: secretText("ignore") }),
    clients.send(from, { to: PRIVATE_ROOM, kind: "request", priority: "low", text: secretText("answer") }),
  ])
}

/** Sends a bystander's own words that resemble system messages about the task or the leaver, and must survive. */
function sendLookAlikes(clients: ScenarioClients, task: string): Promise<Send[]> {
  return Promise.all([
    clients.send(CY, { to: ADA, kind: "handoff", text: messageText("answer", `it runs on a ${task}.micro`) }),
    clients.send(CY, { to: ADA, kind: "handoff", text: uniqueText(`${LEAVER} has stopped:\n>`) }),
    clients.send(CY, { to: ADA, text: uniqueText(`Task ${task} is yours:`) }),
  ])
}

async function erase(project: Project, named: Erase["named"][], toErase: Send[]): Promise<void> {
  const { clients } = project
  const look = (how: "show" | "search") =>
    Promise.all(toErase.map((send) => clients.as("human").peek(how, clients.team, send)))
  // A search puts the messages into the index.
  const [unrelated] = await Promise.all([project.add({ owner: ADA }), look("search")])
  const { member, verb, input, key } = await project.finish(unrelated)
  for (const target of named) await clients.erase(target)
  // Retry the call after the erase, as if its reply had been lost.
  await Promise.all([clients.task(member, verb, input, key), look("show"), look("search")])
}
