import { describe, expect, test } from "vitest"
import { sampled } from "../support/matrix.js"
import { CLIENT_NAMES } from "./harness/client.js"
import { inOrder } from "./harness/model/script.js"
import { newTeam, type Team, turn } from "./team.js"

const TELL_RALPH = { mcp: "msg_send", args: { to: "ralph", text: "Hello." } }

async function sendersToRalph(team: Team): Promise<string[]> {
  return (await team.earshot("read", "--as", "ralph")).messages.map(({ from }) => from)
}

describe.each(sampled(CLIENT_NAMES, 1))("%s", (name) => {
  test("takes the name given to earshot run or in EARSHOT_AS, and joins headless only with one", async () => {
    const team = await newTeam()
    const tess = await team.open(name, { env: { EARSHOT_AS: "tess" } })
    const rita = await team.open(name, { command: ["earshot", "run", name, "--as", "rita"] })
    expect((await team.wake(rita, "For rita.", "rita")).text).toContain("You are rita on an earshot team.")
    expect((await team.wake(tess, "For tess.", "tess")).text).toContain("You are tess on an earshot team.")
    await Promise.all([tess.kill(), rita.kill()])

    const { id } = await team.send(name, "For the window.")
    const unnamed = await team.create(name, { script: inOrder(TELL_RALPH) })
    expect((await unnamed.headless("Tidy src/tui/app.ts")).status).toBe(0)
    expect(unnamed.model.requests[1].latest).toContain("is not on the team")
    expect(unnamed.model.requests[1].text).not.toMatch(/on an earshot team|For the window/)
    expect(await team.stateOf(id)).toBe("queued")

    await team.send("tess", "For the chore.")
    const named = await team.create(name, { script: inOrder(TELL_RALPH) })
    expect((await named.headless("Do a chore", { env: { EARSHOT_AS: "tess" } })).status).toBe(0)
    expect(named.model.requests[0].text).toContain("You are tess on an earshot team.")
    expect(named.model.requests[0].text).toContain("| For the chore.")
    expect(await sendersToRalph(team)).toEqual(["tess"])
    await team.untilState("tess", "offline")
    expect(await team.names()).toEqual([name, "human", "ralph", "rita", "tess"].sort())
  })

  test("has a name for each window, numbered or after its worktree, and each gets its own mail", async () => {
    const team = await newTeam()
    const payments = await team.sandbox.addWorktree("payments")
    const windows = {
      [name]: await team.open(name),
      [`${name}-2`]: await team.open(name),
      [`${name}-payments`]: await team.open(name, { cwd: payments }),
    }

    for (const [member, window] of Object.entries(windows).reverse()) {
      const woken = await team.wake(window, `For ${member} alone.`, member)
      expect(woken.text).toContain(`You are ${member} on an earshot team.`)
      await turn(window, "Greet ralph", TELL_RALPH)
      expect(await sendersToRalph(team)).toEqual([member])
    }
    expect(Object.values(windows).map(({ model }) => model.requests.length)).toEqual([3, 3, 3])
  })
})
