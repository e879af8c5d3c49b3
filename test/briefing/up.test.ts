import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { isRunning } from "../../src/core/processes.js"
import { findProgram, skipWithout } from "../support/prerequisites.js"
import { killAndWait } from "../support/processes.js"
import { repositoryToStart } from "../support/startup.js"

const TEAM = `
members:
  lena: { role: lead, run: { client: claude } }
  rita: { role: reviewer, run: { client: claude } }
  ada: { role: worker, run: { client: claude, branch: feat/orders, args: [--model, small] } }
`

const byName = ({ members }) => Object.fromEntries(members.map((member) => [member.name, member]))

describe.skipIf(skipWithout("tmux", findProgram("tmux")))("earshot up", () => {
  test("starts each member once and with no turn, and resumes it after down and after a reboot", async () => {
    const { repo, starts, turns, toldIn, flag, unflag, sessions, tmux } = repositoryToStart(TEAM)
    await repo.json("trust")
    const both = await Promise.all([repo.json("up"), repo.json("up")])
    for (const { members } of both) expect(members.map(({ state }) => state)).toEqual(["ready", "ready", "ready"])
    expect([starts().length, turns()]).toEqual([3, []])
    const [first] = starts("ada")
    expect(first).toMatchObject({ args: "--model small", folder: join(repo.path, ".earshot", "worktrees", "ada") })
    expect(Object.keys(byName(await repo.json("status"))).sort()).toEqual(["ada", "human", "lena", "rita"])

    flag("thinks-ada")
    await repo.json("send", "rita", "For rita.")
    await repo.json("send", "ada", "Count the beans.")
    expect(await toldIn("rita", 1)).toContain("For rita.")
    await toldIn("ada", 1)
    await repo.untilState("rita", "idle")
    writeFileSync(join(first.folder, "beans.txt"), "7")
    expect((await repo.run("down")).stdout).toMatch(/^Stopped lena, rita and ada\.\n/)
    expect([sessions(), starts().filter(({ pid }) => isRunning(pid))]).toEqual([[], []])
    expect((await repo.run("status")).stdout).toContain("are down. earshot up brings them back.")

    unflag("thinks-ada")
    const again = byName(await repo.json("up"))
    expect([again.lena.resumed, again.rita.resumed, again.ada.resumed]).toEqual([false, true, true])
    expect(starts("ada")[1].args).toBe(`--model small --resume talk-${first.pid}`)
    expect(await toldIn("ada", 2)).toMatch(/Count the beans.*Go on where you left off/s)
    expect(readFileSync(join(first.folder, "beans.txt"), "utf8")).toBe("7")
    await repo.untilState("ada", "idle")
    const { events } = await repo.json("audit", "--limit", "1000")
    expect(events.filter(({ type }) => type.startsWith("stall."))).toEqual([])

    const { pid: hub } = await repo.json("info")
    process.kill(hub, "SIGSTOP")
    tmux("kill-server")
    await expect.poll(() => starts().filter(({ pid }) => isRunning(pid))).toEqual([])
    await killAndWait(hub)
    rmSync(first.folder, { recursive: true })
    const { stdout } = await repo.run("up")
    expect(stdout).toMatch(/^ada +worker +Claude Code +ready +resumed +tmux attach -t project-ada$/m)
    expect(stdout).toContain('For more: earshot send lena "…"')
    expect([repo.at(".earshot/worktrees/ada").git("branch", "--show-current"), turns().length]).toEqual([
      "feat/orders",
      3,
    ])

    repo.write("earshot.yaml", TEAM.replace("small", "large"))
    expect(byName(await repo.json("up")).ada).toMatchObject({
      wasStarted: false,
      notes: [expect.stringContaining("earshot down ada && earshot up ada")],
    })
  })

  test("says who waits at a question and who has failed, and then starts only those", async () => {
    const setup = `worktrees: { setup: 'test -e "$HOME/mended" || { echo no lock file; exit 3; }' }`
    const { repo, starts, flag, unflag, tmux } = repositoryToStart(TEAM + setup)
    await repo.json("trust")
    flag("asks-lena")
    flag("fails-rita")
    const { status, json } = await repo.run("up", "--json")
    expect([status, byName(json)]).toMatchObject([
      1,
      {
        lena: { state: "waiting", detail: "asks whether you trust the folder.", tmuxSession: "project-lena" },
        rita: { state: "failed", detail: expect.stringMatching(/status 2.*\nerror: unknown option/) },
        ada: { state: "failed", detail: expect.stringContaining("\nno lock file\n"), tmuxSession: null },
      },
    ])
    expect(starts("ada")).toEqual([])

    flag("mended")
    unflag("fails-rita")
    expect((await repo.run("up")).status).toBe(3)
    tmux("send-keys", "-t", "project-lena", "Enter")
    await repo.untilState("lena", "idle")
    await repo.json("up")
    expect(["lena", "rita", "ada"].map((name) => starts(name).length)).toEqual([1, 2, 1])
  })

  test("brings back a created worker with its arguments, and down breaks off set-ups", async () => {
    const setup = `worktrees: { setup: 'test -e "$HOME/slow" || exit 0; touch "$HOME/began$$"; sleep 600' }`
    const { repo, starts, flag } = repositoryToStart(TEAM + setup)
    await repo.json("trust")
    await repo.run("worktree", "create", "bob", "--agent", "claude", "--", "--model", "secret")
    await repo.untilState("bob", "idle")

    flag("slow")
    const up = repo.start("up", "ada")
    const create = repo.as("lena").start("worktree", "create", "cy", "--agent", "claude")
    await expect.poll(() => readdirSync(repo.env.HOME).filter((name) => name.startsWith("began"))).toHaveLength(2)
    const { stdout } = await repo.run("down")
    expect(stdout).toMatch(/^Stopped bob\..*\nada was being set up.*\ncy was being set up/s)
    expect([(await up.ended).status, (await create.ended).status, starts().length]).toEqual([1, 1, 1])

    repo.write("earshot.yaml", "")
    expect((await repo.json("up")).members).toMatchObject([{ name: "bob", state: "ready", notes: [] }])
    expect(starts("bob")[1].args).toBe("--model secret")
  })

  test("changes nothing if any member can't be started", async () => {
    const { repo, sideEffects } = repositoryToStart(TEAM)
    const before = await sideEffects()
    const refusal = async (...args: string[]) => (await repo.run("up", ...args, "--json")).json.error.message
    expect(await refusal()).toBe("what earshot.yaml runs for lena, rita and ada is not trusted yet.")
    expect(await refusal("--as", "lena")).toContain("only a human")
    for (const [written, cause] of [
      ["main", /checked out/],
      ["ada, repository: api", /no repository named "api"/],
    ] as const) {
      repo.write("earshot.yaml", TEAM.replace("feat/orders", written))
      await repo.json("trust")
      expect(await refusal()).toMatch(cause)
    }
    repo.write("earshot.yaml", TEAM.replace("claude, branch", "codex, branch"))
    await repo.json("trust")
    expect(await refusal()).toBe("codex is not on your PATH.")
    repo.write("earshot.yaml", TEAM.replace("args", "argz"))
    expect(await refusal()).toMatch(/earshot\.yaml:5: .*Did you mean args\?/)
    expect([await sideEffects(), existsSync(join(repo.path, ".claude"))]).toEqual([before, false])
  })
})
