import { join } from "node:path"
import { expect, test } from "vitest"
import { mergeIntoJsonFile } from "./harness/files.js"
import { newTeam, turn } from "./team.js"

test("Claude Code is not woken while crossSessionInbound is hold or refuse, and sees the mail at its next turn", async () => {
  const team = await newTeam()
  const worktree = await team.sandbox.addWorktree("shy")
  const choose = (crossSessionInbound: string) =>
    mergeIntoJsonFile(join(worktree, ".claude", "settings.json"), { crossSessionInbound })
  const shy = await team.open("claude", { cwd: worktree })
  const other = await team.open("claude")

  for (const choice of ["hold", "refuse"]) {
    choose(choice)
    expect((await team.member("claude-shy")).whyNoWake).toBe(`its crossSessionInbound setting is ${choice}`)
    const { deliveries } = await team.send("claude-shy", `Sent under ${choice}.`)
    expect(deliveries[0].absence).toContain("will see it at its next turn")
    await team.wake(other, `Later mail, under ${choice}.`)
    expect((await turn(shy, `Any news under ${choice}`))[0].latest).toContain(`| Sent under ${choice}.`)
    await team.settle(shy, "claude-shy")
  }
  expect(await team.wakesOf("claude-shy")).toBe(0)

  choose("accept")
  await team.wake(shy, "Sent under accept.", "claude-shy")
  expect(shy.model.requests).toHaveLength(3)
})

test("Claude Code is woken by the hook when its MCP server has no inbox socket", async () => {
  const team = await newTeam()
  team.installed.hideFromServer("CLAUDE_CODE_MESSAGING_SOCKET")
  const client = await team.open("claude")

  for (const text of ["Before its first prompt.", "And again."])
    expect((await team.wake(client, text)).latest).toContain("<task-notification>")
  expect(await team.wakesOf("claude")).toBe(2)
})

test("the hook wakes Claude Code again after a wake whose mail was withdrawn and that started no turn", async () => {
  const team = await newTeam()
  team.installed.hideFromServer("CLAUDE_CODE_MESSAGING_SOCKET")
  const client = await team.open("claude")
  await turn(client, "Say hello")

  const whileHeld = team.installed.holdHook("before", /you have mail/)
  const { id } = await team.send("claude", "Never mind.")
  await whileHeld(() => team.earshot("withdraw", id, "--as", "ralph"))
  await client.waitForScreen("needs no turn")
  await team.settle(client)

  await team.wake(client, "This one counts.")
  expect(client.model.requests).toHaveLength(2)
})

test("Claude Code is woken through its inbox socket in bypassPermissions mode", async () => {
  const team = await newTeam()
  mergeIntoJsonFile(join(team.sandbox.home, ".claude", "settings.json"), { skipDangerousModePermissionPrompt: true })
  // The mode is refused to root, which the tests are in their namespace, unless it is told that this is a sandbox.
  const client = await team.open("claude", {
    args: ["--permission-mode", "bypassPermissions"],
    env: { IS_SANDBOX: "1" },
  })
  await client.waitForScreen("bypass permissions on")
  // Until its MCP server is up, which takes seconds on a busy machine, the fallback would do the waking.
  await turn(client, "Who is here", { mcp: "team" })
  await team.settle(client)

  expect((await team.wake(client, "No dialog holds this.")).latest).toContain("Another Claude session sent a message")
  expect(await team.wakesOf("claude")).toBe(1)
})
