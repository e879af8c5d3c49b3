import { spawnSync } from "node:child_process"
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, onTestFinished, test } from "vitest"
import { isRunning } from "../../src/core/processes.js"
import { BUILT_COMMAND } from "../support/cli.js"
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
    expect((await repo.run("standup")).stdout).toContain("*down.*")

    unflag("thinks-ada")
    const again = byName(await repo.json("up"))
    expect([again.lena.resumed, again.rita.resumed, again.ada.resumed]).toEqual([false, true, true])
    expect(starts("ada")[1].args).toBe(`--model small --resume talk-${first.pid}`)
    expect(await toldIn("ada", 2)).toMatch(/Count the beans.*Go on where you left off/s)
    expect(readFileSync(join(first.folder, "beans.txt"), "utf8")).toBe("7")
    await repo.untilState("ada", "idle")
    flag("thinks-rita")
    await repo.json("send", "rita", "Weigh the beans.")
    await toldIn("rita", 2)

    const { pid: hub } = await repo.json("info")
    process.kill(hub, "SIGSTOP")
    tmux("kill-server")
    await expect.poll(() => starts().filter(({ pid }) => isRunning(pid))).toEqual([])
    await killAndWait(hub)
    rmSync(first.folder, { recursive: true })
    unflag("thinks-rita")
    const { stdout } = await repo.run("up")
    expect(stdout).toMatch(/^ada +worker +Claude Code +ready +resumed +tmux attach -t project-ada$/m)
    expect(stdout).toContain('For more: earshot send lena "…"')
    expect(await toldIn("rita", 3)).toContain("Weigh the beans.")
    expect([repo.at(".earshot/worktrees/ada").git("branch", "--show-current"), turns().length]).toEqual([
      "feat/orders",
      5,
    ])
    const { events } = await repo.json("audit", "--limit", "1000")
    expect(events.filter(({ type }) => type.startsWith("stall."))).toEqual([])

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
        ada: {
          state: "failed",
          detail: expect.stringMatching(/\nno lock file$/),
          notes: [expect.stringMatching(/^Mend that/)],
          tmuxSession: null,
        },
      },
    ])
    expect(starts("ada")).toEqual([])

    const { rita } = byName((await repo.run("up", "rita", "--json")).json)
    expect(rita.detail.match(/unknown option/g)).toHaveLength(1)
    expect(byName(await repo.json("status")).rita.lastSeen).toBeNull()

    flag("mended")
    unflag("fails-rita")
    expect((await repo.run("up")).status).toBe(3)
    tmux("send-keys", "-t", "project-lena", "Enter")
    await repo.untilState("lena", "idle")
    await repo.json("up")
    expect(["lena", "rita", "ada"].map((name) => starts(name).length)).toEqual([1, 3, 1])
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

  test("after a reboot gives a lead's worker its arguments again, and says whose are lost", async () => {
    const { repo, starts, tmux } = repositoryToStart(TEAM)
    await repo.json("trust")
    await repo.as("lena").json("worktree", "create", "cy", "--agent", "claude")
    for (const name of ["bob", "di"]) await repo.run("worktree", "create", name, "--agent", "claude", "--", "--bare")
    await expect.poll(starts).toHaveLength(3)
    tmux("kill-server")
    await expect.poll(() => starts().filter(({ pid }) => isRunning(pid))).toEqual([])

    const lost = "was started without its client's arguments"
    expect((await repo.run("restart", "bob")).stdout).toContain(`bob ${lost}`)
    const { cy, di } = byName(await repo.json("up", "cy", "di"))
    expect([starts("cy")[1].args, cy.notes, di.notes]).toEqual(["--model small", [], [expect.stringContaining(lost)]])
  })

  test("down ends only the member's own program, and up starts none whose run was deleted", async () => {
    const { repo, starts, tmux } = repositoryToStart(TEAM)
    await repo.json("trust")
    await repo.json("up", "lena")
    await repo.json("worktree", "create", "bot", "--command", "echo $$ >> runs; sleep 600", "--timeout", "0s")
    const runs = () => readFileSync(join(repo.path, ".earshot/worktrees/bot/runs"), "utf8").match(/\d+/g).map(Number)
    await expect.poll(runs).toHaveLength(1)
    const editor = Number(tmux("new-window", "-P", "-F", "#{pane_pid}", "-t", "project-lena:", "sleep", "600"))
    await repo.json("down")
    expect.soft([editor, starts("lena")[0].pid, ...runs()].map(isRunning)).toEqual([true, false, false])

    repo.write("earshot.yaml", "members: { lena: { role: lead } }")
    expect((await repo.json("up")).members).toMatchObject([{ name: "bot", state: "running" }])
    await expect.poll(runs).toHaveLength(2)
  })

  test("a program whose tmux socket was deleted is still ended, and never runs twice", async () => {
    const { repo, starts, tmux } = repositoryToStart(TEAM)
    const deleteSocket = () => {
      const [server, socket] = tmux("list-sessions", "-F", "#{pid} #{socket_path}").split(/\s/)
      onTestFinished(() => killAndWait(Number(server)))
      rmSync(socket)
    }
    await repo.json("trust")
    await repo.json("up", "lena")
    deleteSocket()
    await repo.json("restart", "lena")
    expect.soft(starts().map(({ pid }) => isRunning(pid))).toEqual([false, true])
    deleteSocket()
    await repo.json("down")
    await expect.poll(() => starts().filter(({ pid }) => isRunning(pid))).toEqual([])
  })

  test("starts a member again whose client was killed before its first hook had run", async () => {
    const { repo, starts } = repositoryToStart(TEAM)
    await repo.json("trust")
    const orphan = repo.withEnv({
      EARSHOT_AS: "rita",
      CLAUDE_PID: String(spawnSync("true").pid),
      CLAUDE_CODE_SESSION_ID: "lost",
    })
    await repo.json("up", "lena")
    const input = JSON.stringify({ hook_event_name: "SessionStart", session_id: "lost" })
    const [program, ...args] = BUILT_COMMAND
    expect(spawnSync(program, [...args, "hook", "claude"], { cwd: repo.path, env: orphan.env, input }).status).toBe(0)
    expect((await repo.json("up", "rita")).members).toMatchObject([{ state: "ready", wasStarted: true, notes: [] }])
    expect(starts("rita")).toHaveLength(1)
  })

  test("keeps the default branch of a sandboxed client out of the folder that has main", async () => {
    const { repo, bin } = repositoryToStart(`
members:
  ada: { run: { client: codex, worktree: true } }
  bob: { run: { client: claude, worktree: true } }
`)
    writeFileSync(join(bin, "codex"), "#!/bin/sh\nexit 1\n", { mode: 0o755 })
    await repo.json("trust")
    await repo.run("up")
    const { worktrees } = await repo.json("worktree", "list")
    expect(worktrees.map(({ branch }) => branch).sort()).toEqual(["bob", "earshot/ada"])
  })

  test("changes nothing if any member can't be started", async () => {
    const { repo, bin, sideEffects } = repositoryToStart(TEAM)
    const before = await sideEffects()
    const refusal = async (...args: string[]) => (await repo.run("up", ...args, "--json")).json.error.message
    expect(await refusal()).toBe("what earshot.yaml runs for lena, rita and ada is not trusted yet.")
    expect(await refusal("--as", "lena")).toContain("only a human")
    for (const [written, cause] of [
      ["main", /^ada can't have the branch that earshot.yaml gives it: .*checked out/],
      ["ada, repository: api", /no repository named "api"/],
    ] as const) {
      repo.write("earshot.yaml", TEAM.replace("feat/orders", written))
      await repo.json("trust")
      expect(await refusal()).toMatch(cause)
    }
    repo.write("earshot.yaml", TEAM.replace("claude, branch", "codex, branch"))
    await repo.json("trust")
    expect(await refusal()).toBe("codex is not on your PATH.")
    renameSync(join(bin, "tmux"), join(bin, "hidden"))
    expect(await refusal()).toBe("tmux is not on your PATH.")
    renameSync(join(bin, "hidden"), join(bin, "tmux"))
    repo.write("earshot.yaml", TEAM.replace("args", "argz"))
    expect(await refusal()).toMatch(/earshot\.yaml:5: .*Did you mean args\?/)
    expect([await sideEffects(), existsSync(join(repo.path, ".claude"))]).toEqual([before, false])
  })
})
