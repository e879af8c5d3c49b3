import { basename } from "node:path"
import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam } from "../../../test/support/team.js"
import { addWorktree, newWindow, openWindow, quotedIn } from "../../../test/support/windows.js"

onEachDatabase((dialect) => {
  const emptyTeam = () => startTeam(dialect, "members: [ralph]")
  const agentsOf = async (team) =>
    (await team.human.call("status", {})).members
      .map(({ name }) => name)
      .filter((name) => !["human", "ralph"].includes(name))
      .sort()

  test("a seat can be written to before its client has ever run, and the first window gets that mail", async () => {
    const team = await emptyTeam()
    const seat = () => team.human.call("seat", { client: "claude", root: team.root, worktrees: [team.root] })
    expect([await seat(), await seat()]).toEqual([{ members: ["claude"] }, { members: ["claude"] }])
    await team.ralph.send("claude", "Early.")
    expect(quotedIn(await (await openWindow(team)).told("prompt"))).toEqual(["Early."])
  })

  test("further windows are numbered, each client by itself", async () => {
    const team = await emptyTeam()
    const names = []
    for (const client of ["claude", "claude", "opencode", "claude"])
      names.push(await (await openWindow(team, { client })).name())
    expect(names).toEqual(["claude", "claude-2", "opencode", "claude-3"])
  })

  test("windows that open at once never share a name", async () => {
    const team = await emptyTeam()
    const windows = await Promise.all([1, 2, 3, 4].map(() => newWindow(team)))
    const names = await Promise.all(windows.map((window) => window.name()))
    expect(names.sort()).toEqual(["claude", "claude-2", "claude-3", "claude-4"])
  })

  test("names don't pile up, whether windows are closed or killed", async () => {
    const team = await emptyTeam()
    for (let day = 0; day < 3; day++) {
      const [first, second] = [await openWindow(team), await openWindow(team)]
      await first.hook("end")
      await second.kill()
    }
    expect(await agentsOf(team)).toEqual(["claude", "claude-2"])
  })

  test("a window keeps its number when the first one closes", async () => {
    const team = await emptyTeam()
    const [first, second] = [await openWindow(team), await openWindow(team)]
    await first.hook("end")
    expect([await second.name(), await (await openWindow(team)).name()]).toEqual(["claude-2", "claude"])
  })

  test.for([
    ["payments", "claude-payments"],
    ["ROOT-payments", "claude-payments"],
    ["Fix Login (2)", "claude-fix-login-2"],
    ["ROOT-2", "claude-worktree2"],
    ["支払い", "claude-支払い"],
    ["---", "claude-worktree"],
  ])("in the worktree %s a window is called %s", async ([folder, name]) => {
    const team = await emptyTeam()
    const cwd = addWorktree(team, folder.replace("ROOT", basename(team.root)))
    expect(await (await openWindow(team, { cwd })).name()).toBe(name)
    expect(await (await openWindow(team, { cwd })).name()).toBe(`${name}-2`)
  })

  test("two worktrees with one folder name get two members", async () => {
    const team = await emptyTeam()
    const worktrees = [addWorktree(team, "fix", "one"), addWorktree(team, "fix", "two")]
    const { members } = await team.human.call("seat", { client: "claude", root: team.root, worktrees })
    expect(members).toEqual(["claude-fix", "claude-fix-2"])
    expect(await (await openWindow(team, { cwd: worktrees[1] })).name()).toBe("claude-fix-2")
  })

  test("a new name sticks to the open window, and to tomorrow's", async () => {
    const team = await emptyTeam()
    const window = await openWindow(team)
    await team.human.call("rename", { name: "claude", to: "rita" })
    expect(await window.name()).toBe("rita")
    await window.kill()
    await team.restart({ downFor: "20h" })
    expect(await (await openWindow(team)).name()).toBe("rita")
    expect(await agentsOf(team)).toEqual(["rita"])
  })

  test("a member that the settings call claude is the first window's, with its role", async () => {
    const team = await startTeam(dialect, "members: { Claude: { role: lead } }")
    expect((await openWindow(team)).greeting).toContain("You are Claude (lead)")
  })

  test("a person called claude is never a window", async () => {
    const team = await startTeam(dialect, "members: { claude: { human: true } }")
    expect(await (await openWindow(team)).name()).toBe("claude-2")
  })

  test("a seat whose member has since been declared a person is no longer a window's", async () => {
    const team = await emptyTeam()
    await (await openWindow(team)).hook("end")
    team.editSettings("members: { claude: { human: true } }")
    await team.restart()
    expect(await (await openWindow(team)).name()).toBe("claude-2")
  })

  test("a chosen name is taken as the team spells it, and is numbered while another window holds it", async () => {
    const team = await emptyTeam()
    expect(await (await openWindow(team, { name: "@Ralph" })).name()).toBe("ralph")
    expect(await (await openWindow(team, { name: "ralph", client: "opencode" })).name()).toBe("ralph-2")
    expect(await (await openWindow(team, { name: "rita" })).name()).toBe("rita")
  })

  test.for(["human", "all", "earshot", "two words"])(
    "a window that asks to be %s gets its usual name",
    async (name) => {
      expect(await (await openWindow(await emptyTeam(), { name })).name()).toBe("claude")
    },
  )

  test("a window that chose a seat's name doesn't share it with the seat's next window", async () => {
    const team = await emptyTeam()
    await (await openWindow(team)).hook("end")
    await openWindow(team, { client: "opencode", name: "claude" })
    expect(await (await openWindow(team)).name()).toBe("claude-2")
  })

  test("a headless run joins only when it is named", async () => {
    const team = await emptyTeam()
    const unnamed = await newWindow(team, { isHeadless: true })
    expect(await unnamed.hook("start")).toEqual({ member: null, text: "", ids: [], isStale: false })
    expect(await agentsOf(team)).toEqual([])
    expect(await (await openWindow(team, { isHeadless: true, name: "nightly" })).name()).toBe("nightly")
  })

  test("a headless run that an agent starts inherits its name, but neither joins nor takes its mail", async () => {
    const team = await emptyTeam()
    await openWindow(team, { name: "rita" })
    const { id } = await team.ralph.send("rita", "For the window.")
    const run = await newWindow(team, { isHeadless: true, name: "rita" })
    expect((await run.hook("prompt")).member).toBeNull()
    expect(await team.ralph.states(id)).toEqual({ rita: "queued" })
  })

  test("name and mail survive a cleared conversation, whose late end closes nothing", async () => {
    const team = await emptyTeam()
    await openWindow(team)
    const window = await openWindow(team)
    await team.ralph.send("claude-2", "Still yours.")
    const cleared = window.conversation
    window.conversation = "next"
    expect(await window.told("start", { followsClear: true })).toContain("You are claude-2")
    await window.hook("end", { nativeId: cleared })
    expect((await team.member("claude-2")).state).toBe("idle")
    expect(quotedIn(await window.told("prompt"))).toEqual(["Still yours."])
  })

  test.for([
    ["its first hook comes first", false],
    ["its MCP server announces the window first", true],
  ])("a resumed conversation has its name and mail again when %s", async ([, isAnnounced]) => {
    const team = await emptyTeam()
    const [first, second] = [await openWindow(team), await openWindow(team)]
    await first.kill()
    await second.kill()
    await team.ralph.send("claude-2", "Overnight.")
    await team.restart({ downFor: "20h" })

    const resumed = await newWindow(team, { conversation: second.conversation })
    if (isAnnounced) await resumed.hook("attach", { nativeId: undefined })
    expect(await resumed.told("start")).toContain("You are claude-2")
    expect(quotedIn(await resumed.told("prompt"))).toEqual(["Overnight."])
    expect((await team.member("claude")).state).toBe("offline")
  })

  test("a conversation that is resumed while it is still open gets a name of its own", async () => {
    const team = await emptyTeam()
    const first = await openWindow(team)
    const second = await openWindow(team, { conversation: first.conversation })
    expect([await first.name(), await second.name()]).toEqual(["claude", "claude-2"])
    await second.hook("end")
    expect((await team.member("claude")).state).toBe("idle")
  })

  test("a chosen name wins over the one that a resumed conversation had", async () => {
    const team = await emptyTeam()
    const first = await openWindow(team)
    await first.kill()
    expect(await (await openWindow(team, { conversation: first.conversation, name: "rita" })).name()).toBe("rita")
  })

  test("the end of a session that the hub never knew makes no member", async () => {
    const team = await emptyTeam()
    expect((await (await newWindow(team)).hook("end")).member).toBeNull()
    expect(await agentsOf(team)).toEqual([])
  })
})
