import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { isRunning } from "../../src/core/processes.js"
import { findProgram, skipWithout } from "../support/prerequisites.js"
import { killAndWait } from "../support/processes.js"
import { repositoryWithClient } from "../support/restarts.js"

const SECRET = "sk-made-up-0123456789"
const CREATE = ["worktree", "create", "ada", "--agent", "claude", "--role", "worker"]

const toldIn = (start) => start.hook.hookSpecificOutput.additionalContext

describe.skipIf(skipWithout("tmux", findProgram("tmux")))("an agent that has ended", () => {
  test("is resumed three times with its variables, which no file holds, and then only when asked", async () => {
    const { repo, untilStart, giveTask, killAndAwaitNext, reportedStall, events, sessions, starts } =
      repositoryWithClient()
    const { path, program } = await repo.withEnv({ SECRET }).json(...CREATE)
    const first = await untilStart(1)
    await giveTask("ada")
    // The next hub has never seen the variable.
    await repo.killHub()
    await repo.json("status")

    for (let restarts = 0; restarts < 3; restarts++) {
      const next = await killAndAwaitNext()
      expect(next).toMatchObject({ args: `--resume talk-${first.pid}`, secret: SECRET, name: "ada", folder: path })
      expect(toldIn(next).match(/Go on with t1/g)).toHaveLength(1)
    }
    expect([isRunning(first.child), await events("stall.reported")]).toEqual([false, []])
    await killAndWait(starts()[3].pid)
    expect(await reportedStall("ada")).toMatchObject({
      detail: "has ended with t1 unfinished, and isn't started again after three restarts in ten minutes",
      command: "earshot restart ada",
    })

    expect((await repo.as("ralph").run("restart", "ada")).stdout).toBe(
      `ada is running again: tmux attach -t ${program.session}\n`,
    )
    expect(await untilStart(5)).toMatchObject({ secret: SECRET })
    const files = readdirSync(join(repo.path, ".git", "earshot"), { recursive: true, withFileTypes: true })
    const stored = files.filter((file) => file.isFile()).map((file) => readFileSync(join(file.parentPath, file.name)))
    expect(stored.filter((bytes) => bytes.includes(SECRET))).toEqual([])

    await repo.json("worktree", "remove", "ada")
    expect([sessions(), isRunning(starts()[4].pid), starts().length]).toEqual([[], false, 5])
  })

  test("stays ended after status 0 or a closed session, and restart then takes the caller's variables", async () => {
    const { repo, tmux, untilStart, giveTask, reportedStall, events } = repositoryWithClient()
    await repo.json(...CREATE)
    const first = await untilStart(1)
    await repo.json(...CREATE.with(2, "bob"))
    await untilStart(2)
    for (const name of ["ada", "bob"]) await giveTask(name)
    tmux("kill-session", "-t", "project-ada")
    tmux("send-keys", "-t", "project-bob", "0", "Enter")
    await killAndWait(first.child)
    expect((await reportedStall("ada")).detail).toBe("was quit with t1 unfinished")
    expect((await reportedStall("bob")).detail).toBe("was quit with t2 unfinished")
    expect(await events("member.restarted")).toEqual([])

    expect(await repo.withEnv({ SECRET }).json("restart", "ada")).toMatchObject({ name: "ada", stall: null })
    expect(await untilStart(3)).toMatchObject({ args: `--resume talk-${first.pid}`, secret: SECRET })
    expect((await repo.json("worktree", "status", "ada")).program).toMatchObject({ running: true })
  })

  test("with no work waits for some and for the end of a pause, and begins afresh if it can't resume", async () => {
    const { repo, untilStart, flag, events } = repositoryWithClient()
    await repo.json(...CREATE)
    const first = await untilStart(1)
    await repo.json("pause", "ada")
    flag("forgets")
    await killAndWait(first.pid)
    await repo.untilState("ada", "offline")
    await repo.as("ralph").json("task", "add", "Count the beans", "--owner", "ada")
    await repo.json("resume", "ada")

    const next = await untilStart(2)
    expect([next.args, toldIn(next)]).toEqual(["", expect.stringContaining("Count the beans")])
    expect(toldIn(next)).toContain("your conversation could not be resumed")
    const restarts = (await events("member.restarted")).sort((a, b) => a.seq - b.seq)
    expect(restarts.map(({ data }) => data.resumed)).toEqual([true, false])
    expect(await events("stall.reported")).toEqual([])
    expect(restarts[0].seq).toBeGreaterThan((await events("team.resumed"))[0].seq)
  })

  test("before its first prompt is started with that prompt", async () => {
    const { repo, untilStart, flag, killAndAwaitNext } = repositoryWithClient()
    flag("unprompted")
    const { prompt } = await repo.json(...CREATE, "--prompt", "Look around.", "--timeout", "0s")
    expect((await untilStart(1)).args).toContain(`your first message [${prompt.id}]`)
    expect((await killAndAwaitNext()).args).toMatch(new RegExp(`^earshot: start on your first message .${prompt.id}`))
  })

  test("runs once when its hub dies in the middle of a restart", async () => {
    const { repo, tmux, untilStart, giveTask, starts, bin } = repositoryWithClient()
    await repo.json(...CREATE)
    const first = await untilStart(1)
    await giveTask("ada")
    // This tmux kills the hub that has it respawn a pane, before that hub learns of the new process.
    const { pid } = await repo.json("info")
    rmSync(join(bin, "tmux"))
    const script = `#!/bin/sh\n${findProgram("tmux")} "$@"\ncase "$PPID $*" in "${pid} "*respawn-pane*) kill -9 ${pid};; esac\n`
    writeFileSync(join(bin, "tmux"), script, { mode: 0o755 })
    await killAndWait(first.pid)
    await expect.poll(() => isRunning(pid), { timeout: 60_000 }).toBe(false)

    await repo.json("status")
    await untilStart(2)
    await repo.untilState("ada", "working")
    expect(starts().map(({ pid }) => isRunning(pid))).toEqual([false, true])
    expect(tmux("list-panes", "-a", "-F", "#{pane_dead}")).toBe("0\n")
  })

  test("is a command, which is run again only after a failure with work in hand", async () => {
    const { repo, tmux, giveTask, reportedStall, events } = repositoryWithClient()
    const command = 'echo "$SECRET" >> runs; read status; exit $status'
    const { path } = await repo.withEnv({ SECRET }).json("worktree", "create", "ada", "--command", command)
    await giveTask("ada")
    tmux("send-keys", "-t", "project-ada", "3", "Enter")
    const runs = () => readFileSync(join(path, "runs"), "utf8")
    await expect.poll(runs, { timeout: 60_000 }).toBe(`${SECRET}\n${SECRET}\n`)
    tmux("send-keys", "-t", "project-ada", "0", "Enter")
    expect((await reportedStall("ada")).detail).toBe("was quit with t1 unfinished")
    expect(await events("member.restarted")).toHaveLength(1)
  })

  test("under earshot run waits in its terminal for work, and is started there with its options", async () => {
    const { repo, tmux, untilStart, events } = repositoryWithClient()
    const run = [...repo.command, "run", "claude", "--model", "m", "Look around."]
    tmux("new-session", "-d", "-s", "own", "-x", "160", "-c", repo.path, "env", `SECRET=${SECRET}`, ...run)
    const screen = () => tmux("capture-pane", "-p", "-t", "own")
    const first = await untilStart(1)
    await killAndWait(first.pid)
    await expect.poll(screen, { timeout: 60_000 }).toContain("status 137. It starts again when claude gets work.")

    await repo.as("ralph").json("task", "add", "Count the beans", "--owner", "claude")
    const resumed = { args: `--model m --resume talk-${first.pid}`, secret: SECRET, name: "claude" }
    const second = await untilStart(2)
    expect([second, isRunning(first.child)]).toMatchObject([resumed, false])
    expect(screen()).toContain("Starting claude again, in its conversation.")

    expect((await repo.run("restart", "claude")).stdout).toBe("claude is running again, in its terminal.\n")
    expect([await untilStart(3), isRunning(second.pid)]).toMatchObject([resumed, false])
    expect(await events("stall.reported")).toEqual([])
    tmux("send-keys", "-t", "own", "0", "Enter")
    await expect.poll(() => tmux("list-sessions")).toBe("")
  })

  test("in a window of the user's is restarted only once that is gone, in tmux and under its name", async () => {
    const { repo, tmux, untilStart, giveTask, reportedStall, events, bin } = repositoryWithClient()
    const { path } = repo.at("docs")
    tmux("new-session", "-d", "-s", "own", "-c", path, "env", "claude")
    const first = await untilStart(1)
    await giveTask("claude")
    expect((await repo.run("restart", "claude")).stderr).toContain(`that earshot didn't start (process ${first.pid})`)
    await killAndWait(first.pid)
    await killAndWait(first.child)
    expect((await reportedStall("claude")).detail).toBe("has ended with t1 unfinished")

    const withoutTmux = await repo.withEnv({ PATH: repo.env.HOME }).run("restart", "claude")
    expect(withoutTmux.stderr).toMatch(/tmux is not on your PATH.*earshot run/s)
    expect(await repo.json("restart", "claude")).toMatchObject({ tmuxSession: "project-claude", stall: null })
    expect(await untilStart(2)).toMatchObject({ args: `--resume talk-${first.pid}`, name: "claude", folder: path })

    // One that runs is ended first, and its stall isn't reported meanwhile.
    await repo.json("restart", "claude")
    expect(toldIn(await untilStart(3))).toContain("Go on with t1")
    expect(await events("stall.reported")).toHaveLength(1)

    writeFileSync(join(bin, "claude"), "#!/bin/sh\necho Your settings are broken\nexit 1\n")
    expect((await repo.run("restart", "claude")).stderr).toContain('its last line was "Your settings are broken"')
  })
})
