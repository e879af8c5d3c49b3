// What earshot costs each real client, in time and in context. `npm run bench:clients` runs it in the clients' harness.
import { expect, test } from "vitest"
import { CLIENT_NAMES } from "../test/clients/harness/client.js"
import { meanwhile, newTeam, play, turn } from "../test/clients/team.js"
import { median } from "./median.mjs"
import { TEXT } from "./speed/measuring.mjs"

const ROUNDS = 7

const toolListOf = ({ body }) => JSON.stringify(body.tools).length

/** Measures from the time that `begin` resolves with to the next model request. Returns that request too. */
async function untilRequest(client, begin: () => Promise<number>) {
  const { begun, requests } = await play(client, [], begin)
  return { took: requests[0].at - begun, request: requests[0] }
}

test.for(CLIENT_NAMES)("%s", async (name) => {
  const alone = await (await newTeam()).create(name)
  await alone.open()
  const [without] = await turn(alone, "Begin")
  await alone.quit()

  const team = await newTeam()
  const client = await team.open(name)
  const [first] = await turn(client, "Begin")
  const send = async () => Date.parse((await team.earshot("show", (await team.send(name, TEXT)).id)).sentAt)
  const [wakes, prompts] = [[], []]
  for (let round = 0; round < ROUNDS; round++) {
    await team.settle(client)
    wakes.push(await untilRequest(client, send))
    await team.settle(client)
    prompts.push(await untilRequest(client, () => enter(client, `Go on, part ${round}`)))
  }
  const step = { shell: "echo one" }
  const [, quiet, told] = await turn(client, "Work", step, meanwhile(send, step))
  for (const { latest } of [told, wakes.at(-1).request]) expect(latest).toContain(TEXT.trim())

  const [woken, prompted] = [wakes, prompts].map((all) => median(all.map(({ took }) => took)))
  console.table({
    [name]: {
      "send to request, ms": woken,
      "Enter to request, ms": prompted,
      ratio: Number((woken / prompted).toFixed(2)),
      "tool list": toolListOf(first) - toolListOf(without),
      greeting: first.text.length - without.text.length,
      "frame, in a turn": told.latest.length - quiet.latest.length - TEXT.length,
      "frame, with a wake": wakes.at(-1).request.latest.length - TEXT.length,
    },
  })
})

async function enter(client, prompt: string): Promise<number> {
  await client.type(prompt)
  const pressed = Date.now()
  await client.terminal.press("Enter")
  return pressed
}
