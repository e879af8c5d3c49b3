import { join } from "node:path"
import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startTeam } from "../../../test/support/team.js"
import { openWindow } from "../../../test/support/windows.js"

onEachDatabase((dialect) => {
  test.for([
    ["where it is", undefined],
    ["before it was moved", "/old/shop"],
  ])("the full paths that format 10 stored for a repository %s become relative", async ([, formerRoot]) => {
    const team = await startTeam(dialect)
    const root = formerRoot ?? team.root
    const window = await openWindow(team)
    const [session] = await team.sql("select * from sessions")
    const details = JSON.stringify({ ...JSON.parse(session.details), worktree: root, cwd: join(root, "src") })
    const later = team.clock.now() + 60_000
    for (const statement of [
      `update seats set worktree = '${root}'`,
      `update sessions set details = '${details}'`,
      `insert into worktrees (team, name, details) values (${session.team}, 'cache', '{"path":"${root}/.earshot/worktrees/cache"}')`,
      `insert into reservations (team, member, worktree, pattern, expires_at)
        values (${session.team}, 2, '${root}', 'a.ts', ${later}), (${session.team}, 2, '/beside', 'b.ts', ${later})`,
    ])
      await team.sql(statement)
    await team.restart()

    const worktreesIn = async (table) => (await team.sql(`select worktree from ${table}`)).map((row) => row.worktree)
    const detailsIn = async (table) => JSON.parse((await team.sql(`select details from ${table}`))[0].details)
    expect([await worktreesIn("seats"), (await worktreesIn("reservations")).sort()]).toEqual([["."], [".", "/beside"]])
    expect(await detailsIn("sessions")).toMatchObject({ worktree: ".", cwd: "src" })
    expect(await detailsIn("worktrees")).toEqual({ path: ".earshot/worktrees/cache" })
    await expect(team.tess.call("reserve", { patterns: ["a.ts"] })).rejects.toThrow(/ralph has reserved/)
    await window.kill()
    expect(await (await openWindow(team)).name()).toBe("claude")
  })
})
