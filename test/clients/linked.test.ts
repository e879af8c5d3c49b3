import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { answer, newTeam, play, turn } from "./team.js"

test.each(["claude", "codex"] as const)(
  "%s in a linked repository is woken, answers, and minds only the reservations there",
  async (name) => {
    const team = await newTeam()
    const cwd = join(team.sandbox.root, "api")
    const member = `${name}-api`
    expect((await team.sandbox.run(["git", "init", cwd])).status).toBe(0)
    await team.earshot("connect", name)
    await team.earshot("link", "../api")
    await team.earshot("stop")

    const client = await team.create(name)
    await client.open({ cwd, trustHooks: true })
    await team.untilState(member, "idle")
    const { begun: request, requests } = await play(client, [answer("Port 8080.")], () =>
      team.send(member, "Which port?", "--kind", "request"),
    )
    expect(requests[0].text).toContain(`You are ${member} on an earshot team.`)
    expect((await team.earshot("show", request.id)).request.state).toBe("answered")
    await team.settle(client, member)

    await team.earshot("reserve", "free.txt", "--as", "ralph")
    await team.earshot("reserve", "../api/held.txt", "--as", "ralph")
    const edits = ["free.txt", "held.txt"].map((file) => ({ edit: join(cwd, file), content: "noted\n" }))
    expect((await turn(client, "Leave two notes", ...edits))[2].latest).toMatch(/held\.txt.* is reserved by ralph/)
    expect(edits.map(({ edit }) => existsSync(edit))).toEqual([true, false])
  },
)
