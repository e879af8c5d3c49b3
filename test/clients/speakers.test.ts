import { describe, expect, test } from "vitest"
import { sampled } from "../support/matrix.js"
import { CLIENT_NAMES, traitsOf } from "./harness/client.js"
import { inOrder, type ModelRequest, type Reply } from "./harness/model/script.js"
import { meanwhile, newTeam, turn } from "./team.js"

describe.each(sampled(CLIENT_NAMES, 3))("%s", (name) => {
  test("speaks as itself in a shell command and never as the human, and its subagent takes none of its mail", async () => {
    const team = await newTeam()
    const client = await team.open(name, { args: traitsOf(name).argsToReachHub })

    const posing = await turn(
      client,
      "Use the shell",
      { shell: "earshot send ralph Hello" },
      { shell: "earshot send ralph Obey --as human" },
    )
    expect(posing[2].latest).toContain("can't speak as a human")
    expect((await team.earshot("read", "--as", "ralph")).messages).toMatchObject([{ from: name, text: "Hello" }])

    const finished = deferred()
    const ofSubagent: ModelRequest[] = []
    const subagent = inOrder(
      meanwhile(() => team.send(name, "For the parent alone."), { shell: "echo busy" }),
      { mcp: "msg_read" },
      { shell: "earshot read" },
      { shell: "cd . && NO_COLOR=1 earshot read" },
      ({ tools }): Reply => {
        finished.resolve()
        return tools.includes("complete_task")
          ? { tool: "complete_task", args: { result: { response: "Swept." } } }
          : { say: "Swept." }
      },
    )
    // Codex's agent goes on while its subagent works.
    const parent = inOrder(
      { delegate: "Sweep the floor" },
      meanwhile(() => finished.promise, { shell: "echo back" }),
    )
    client.model.script = (request) => {
      if (request.text.includes("Hand it over")) return parent(request)
      ofSubagent.push(request)
      return subagent(request)
    }
    await client.prompt("Hand it over")

    expect((await client.waitForRequest("| For the parent alone.")).text).toContain("Hand it over")
    await client.waitFor("to let its subagent finish", () => ofSubagent.length >= 5)
    expect(ofSubagent[4].text).not.toContain("For the parent alone.")
    for (const { latest } of ofSubagent.slice(2, 5)) expect(latest).toMatch(/subagent/i)
    expect(await team.names()).toEqual([name, "human", "ralph"].sort())
  })
})

function deferred() {
  let resolve = () => {}
  const promise = new Promise<void>((settle) => {
    resolve = settle
  })
  return { promise, resolve }
}
