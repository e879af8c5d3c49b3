import { mkdirSync, renameSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam } from "../../../test/support/team.js"
import { temporaryFolder } from "../../../test/support/temporary-folder.js"
import { openWindow, quotedIn } from "../../../test/support/windows.js"

onEachDatabase((dialect) => {
  async function startWithSeats(...worktrees: string[]) {
    const team = await startTeam(dialect, "members: [ralph]")
    const seat = async (worktree: string) =>
      (await team.human.call("seat", { client: "claude", root: team.root, worktrees: [worktree] })).members[0]
    for (const worktree of [team.root, ...worktrees]) await seat(worktree)
    return { team, seat }
  }

  test("seats and sessions are stored without the team's own path, and know their folders after a restart", async () => {
    const { team } = await startWithSeats()
    const cwd = join(team.root, "src")
    mkdirSync(cwd)
    await openWindow(team, { cwd })
    expect(await team.sql("select worktree from seats")).toEqual([{ worktree: "." }])
    const [{ details }] = await team.sql("select details from sessions")
    expect(JSON.parse(details)).toMatchObject({ worktree: ".", cwd: "src" })

    await team.restart()
    const sessions = await team.hub.runtime.transactions.read(async (context) => context.sessions.all)
    expect(sessions).toMatchObject([{ worktree: team.root, cwd }])
  })

  test("a seat that was stored with a former full path keeps its name and mail", async () => {
    const { team } = await startWithSeats()
    await team.ralph.send("claude", "Before the move.")
    await team.sql("update seats set worktree = '/gone/shop'")
    await team.restart()
    const window = await openWindow(team)
    expect([await window.name(), quotedIn(await window.told("prompt"))]).toEqual(["claude", ["Before the move."]])
    expect(await team.sql("select worktree from seats")).toEqual([{ worktree: "." }])
  })

  test("a worktree outside the team's folder keeps its member when it is moved, and not when it is copied", async () => {
    const [first, second, third] = [1, 2, 3].map(() => join(temporaryFolder(), "payments"))
    mkdirSync(first)
    const { team, seat } = await startWithSeats(first)
    await team.human.call("rename", { name: "claude-payments", to: "penny" })
    renameSync(first, second)
    mkdirSync(third)
    expect([await seat(second), await seat(third), await seat(second)]).toEqual([
      "penny",
      expect.stringMatching(/^claude-payments/),
      "penny",
    ])
  })
})
