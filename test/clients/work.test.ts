import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { sampled } from "../support/matrix.js"
import { CLIENT_NAMES } from "./harness/client.js"
import type { Script } from "./harness/model/script.js"
import { newTeam, play, turn } from "./team.js"

describe.each(sampled(CLIENT_NAMES, 1))("%s", (name) => {
  test("is woken once for a task and finishes it through MCP, and can't edit a file while it is reserved", async () => {
    const team = await newTeam()
    const client = await team.open(name)

    const assign = async () => team.earshot("task", "add", "Oil the hinge", "--owner", name, "--as", "ralph")
    let assigned: ReturnType<typeof assign>
    const onTask =
      (args: object): Script =>
      async () => ({ mcp: "task", args: { id: (await assigned).id, ...args } })
    const steps = [onTask({ action: "claim" }), onTask({ action: "done", text: "It is oiled." })]
    const { begun: task, requests } = await play(client, steps, () => {
      assigned = assign()
      return assigned
    })
    expect(requests[0].latest).toContain("Oil the hinge")
    expect(await team.earshot("task", "show", task.id)).toMatchObject({ state: "done", owner: name })
    await team.settle(client)
    expect(client.model.requests).toHaveLength(3)
    expect(await team.wakesOf(name)).toBe(1)

    const file = join(team.sandbox.repo, "note.txt")
    const edit = { edit: file, content: "noted\n" }
    await team.earshot("reserve", "note.txt", "--as", "ralph")
    expect((await turn(client, "Leave a note", edit))[1].latest).toMatch(/note\.txt.* is reserved by ralph/)
    expect(existsSync(file)).toBe(false)

    await team.earshot("release", "note.txt", "--as", "ralph")
    await turn(client, "Try again", edit)
    expect(readFileSync(file, "utf8")).toBe("noted\n")
  })
})
