import { describe, expect, test } from "vitest"
import { MEMBERS } from "../support/cli.js"
import { mcpClient } from "../support/mcp.js"
import { findProgram, skipWithout } from "../support/prerequisites.js"
import { repositoryWithTmux } from "../support/worktrees.js"

const withCommand = (line: string, rest = "") => `${MEMBERS}worktrees: { commands: { nap: ${line} }, ${rest} }\n`

async function refusal(folder, ...args: string[]) {
  const { error } = (await folder.run("worktree", ...args, "--json")).json
  return `${error?.code}: ${error?.message}`
}

describe.skipIf(skipWithout("tmux", findProgram("tmux")))("starting programs", () => {
  test("an agent starts only a command that the human has trusted, exactly as it stood then", async () => {
    const { repo, sessions } = repositoryWithTmux(withCommand("sleep 600"))
    const ralph = repo.as("ralph")
    expect(await refusal(ralph, "create", "a", "--command", "nap")).toMatch(/^forbidden.*not trusted yet/)
    expect((await repo.json("trust")).trusted).toMatchObject([{ effect: expect.stringContaining("sleep 600") }])
    expect(await refusal(ralph, "create", "a", "--command", "sleep 600; sleep 1")).toMatch(
      /^forbidden.*only the supported/,
    )
    expect(sessions()).toEqual([])

    for (const [name, command] of [
      ["a", "nap"],
      ["b", "sleep 600"],
    ])
      expect((await ralph.json("worktree", "create", name, "--command", command)).program.command).toBe("sleep 600")

    await repo.json("pause")
    expect(await refusal(ralph, "create", "c", "--command", "nap")).toContain("ralph is paused")
    await repo.json("resume")
    repo.write("earshot.yaml", withCommand("sleep 601"))
    for (const who of [ralph, repo])
      expect(await refusal(who, "create", "c", "--command", "nap")).toContain("not trusted yet")
  })

  test("agents together run at most eight programs, and can't raise that by editing the settings", async () => {
    const { repo } = repositoryWithTmux(withCommand("sleep 600"))
    await repo.json("trust")
    const create = (who, name) => repo.as(who).run("worktree", "create", name, "--command", "nap", "--json")
    const outcomes = await Promise.all(
      Array.from({ length: 9 }, (_, index) => create(index % 2 ? "ralph" : "tess", `w${index}`)),
    )
    expect(outcomes.flatMap(({ json }) => json.error?.message ?? [])).toEqual([
      expect.stringContaining("limit of 8 programs"),
    ])

    expect((await create("human", "own")).status).toBe(0)
    repo.write("earshot.yaml", withCommand("sleep 600", "limit: 9"))
    expect((await create("ralph", "more")).status).toBe(1)
    await repo.json("trust")
    expect((await create("ralph", "more")).status).toBe(0)
    await repo.json("worktree", "remove", "more")
    expect((await create("ralph", "next")).status).toBe(0)
  })

  test("no token creates or removes a worktree, and an agent removes only what is its to remove", async () => {
    const { repo } = repositoryWithTmux()
    await repo.json("worktree", "create", "scout", "--as", "tess")
    for (const name of ["ralph", "human"]) {
      const { url, token } = await repo.json("token", "create", name)
      const remote = repo.withEnv({ EARSHOT_URL: url, EARSHOT_TOKEN: token })
      for (const args of [
        ["create", "a"],
        ["remove", "scout"],
      ])
        expect(await refusal(remote, ...args)).toMatch(/^forbidden: a token may not/)
      expect((await remote.json("worktree", "list")).worktrees).toHaveLength(1)
    }
    for (const name of ["ira", "scout"]) expect(await refusal(repo.as(name), "remove", "scout")).toMatch(/^forbidden/)
    await repo.json("worktree", "remove", "scout", "--as", "tess")
  })

  test("through MCP, only a lead or an anchor has the worktree tools, and each is told its role", async () => {
    const { repo } = repositoryWithTmux(
      `${withCommand("sleep 600").replace("members:", "members:\n  ann: { role: Anchor }")}`,
    )
    await repo.json("trust")
    const [ann, tess, remote] = await Promise.all([
      mcpClient(repo, "ann"),
      mcpClient(repo, "tess"),
      mcpClient(repo, "ann", { over: "http" }),
    ])
    const extraTools = async ({ client }) =>
      (await client.listTools()).tools.filter(({ name }) => name.startsWith("worktree_"))
    expect([await extraTools(tess), (await extraTools(ann)).length]).toEqual([[], 4])
    expect(JSON.stringify(await extraTools(ann)).length).toBeLessThan(1300)
    for (const { client } of [ann, remote]) expect(client.getInstructions()).toContain("As anchor")
    expect(await tess.failure("worktree_create", { name: "x" })).toContain("lead or anchor")
    expect(await remote.failure("worktree_create", { name: "x" })).toContain("a token may not")

    expect(
      await ann.call("worktree_create", { Name: "x", command: "nap", agent: "", env: { PATH: "/nowhere" } }),
    ).toContain("runs in tmux")
    expect(await ann.call("worktree_create", { name: "y", prompt: "Look" })).toContain("waits in the inbox")
    expect(await ann.call("worktree_list")).toMatch(/^x: .*\ny: .*prompt not delivered$/)
    expect(await ann.call("worktree_status", { name: "x" })).toContain("0 ahead, 0 behind")
    expect(await ann.call("worktree_remove", { name: "x", force: "false" })).toContain("x is removed")
    expect((await repo.json("instructions", "--as", "y")).instructions).toContain("to ann, kind ingest")
  })
})
