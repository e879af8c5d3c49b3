import type { Erase, Send } from "../history.js"
import type { Project } from "./projects.js"
import { accepted, type Crew, LEAVER, PLANNER, WORKERS } from "./scenario-clients.js"
import { OWN_ROOM } from "./sending.js"
import { secretFor, textFor, wordsFor } from "./texts.js"

const [ADA, BEN, CY] = WORKERS

/** Each writes what is to be erased next to what must stay, and erases it. Its tasks are then worked through. */
export const ERASURES = {
  async messages(project) {
    const { crew } = project
    const doomed = await sendSecrets(crew, ADA)
    const [{ receipt }] = doomed
    await Promise.all([
      crew.send(ADA, { to: BEN, text: textFor("read") }),
      crew.send(CY, { to: BEN, text: textFor("read", `about ${receipt.id}`) }),
      crew.send(ADA, { to: CY, text: textFor("read"), ref: `message:${receipt.id}` }),
    ])
    const named = doomed.map(({ receipt }) => ({ message: receipt.id }))
    await erase(project, named, doomed)
  },

  async task(project) {
    const before = await project.add({ owner: ADA })
    const task = await project.add({ owner: BEN, after: [before], ...secretRequest() })
    await project.add({ owner: CY, after: [task] })
    await project.finish(before)
    accepted(await project.step(BEN, "progress", task, { text: secretFor("Note") }))
    await project.finish(task, { result: secretFor("Result") })
    await sendLookAlikes(project.crew, task)
    await erase(project, [{ task }], [])
  },

  async member(project) {
    const { crew } = project
    const [own, edited, blocked, doomed] = await Promise.all([
      project.add({ owner: ADA, ...secretRequest() }, LEAVER),
      project.add({ owner: LEAVER }),
      project.add({}),
      sendSecrets(crew, LEAVER),
    ])
    const steps = await Promise.all([
      project.step(ADA, "progress", own, { text: wordsFor("Note") }),
      project.edit(edited, { text: secretFor("New request") }, LEAVER),
      project.step(LEAVER, "progress", blocked, { text: secretFor("Note") }),
      project.step(LEAVER, "block", blocked, { why: secretFor("Reason") }),
    ])
    steps.forEach(accepted)
    await Promise.all([
      project.add({ owner: BEN, reviews: own }, "human"),
      project.finish(own),
      project.finish(edited, { result: secretFor("Result") }),
      project.step(PLANNER, "unblock", blocked),
      sendLookAlikes(crew, own),
    ])
    await erase(project, [{ member: LEAVER }], doomed)
  },
} satisfies Record<string, (project: Project) => Promise<void>>

function secretRequest() {
  return { title: secretFor("Title"), text: secretFor("Request") }
}

/** A message, an open request, and a question for a room. */
function sendSecrets(crew: Crew, from: string): Promise<Send[]> {
  return Promise.all([
    crew.send(from, { to: BEN, text: secretFor("read") }),
    crew.send(from, { to: CY, kind: "request", text: secretFor("ignore") }),
    crew.send(from, { to: OWN_ROOM, kind: "request", priority: "low", text: secretFor("answer") }),
  ])
}

/** A bystander's own words, which read like the hub's lines about a task or about the leaver. */
function sendLookAlikes(crew: Crew, task: string): Promise<Send[]> {
  return Promise.all([
    crew.send(CY, { to: ADA, kind: "handoff", text: textFor("answer", `it runs on a ${task}.micro`) }),
    crew.send(CY, { to: ADA, kind: "handoff", text: wordsFor(`${LEAVER} has stopped:\n>`) }),
    crew.send(CY, { to: ADA, text: wordsFor(`Task ${task} is yours:`) }),
  ])
}

async function erase(project: Project, named: Erase["named"][], doomed: Send[]): Promise<void> {
  const { crew } = project
  const look = (how: "show" | "search") =>
    Promise.all(doomed.map((send) => crew.as("human").peek(how, crew.team, send)))
  // A search puts the messages into the index.
  const [unrelated] = await Promise.all([project.add({ owner: ADA }), look("search")])
  const { member, verb, input, key } = await project.finish(unrelated)
  for (const one of named) await crew.erase(one)
  // As if the reply to this call had been lost, and the erasing had come before its repeat.
  await Promise.all([crew.task(member, verb, input, key), look("show"), look("search")])
}
