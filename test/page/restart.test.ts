import { describe, expect, test } from "vitest"
import { isRunning } from "../../src/core/processes.js"
import { findProgram, skipWithout } from "../support/prerequisites.js"
import { killAndWait } from "../support/processes.js"
import { repositoryWithClient } from "../support/restarts.js"
import { auditPage, button, expectCount, expectText, openPage } from "./support/browser.js"
import { doubleTap, loseNextAnswer, SIZES, tap } from "./support/people.js"

const SECRET = "sk-made-up-0123456789"

/** ada has a task of the human's, so her stalls go straight onto the list. */
async function adaInTmux() {
  const machine = repositoryWithClient()
  const { repo, tmux, untilStart } = machine
  await repo.json("status")
  await repo.withEnv({ SECRET }).run("worktree", "create", "ada", "--agent", "claude", "--", "--model", "m")
  const first = await untilStart(1)
  await giveTask(repo, "ada")
  return { ...machine, first, quit: () => tmux("send-keys", "-t", "project-ada", "0", "Enter") }
}

async function giveTask(repo, name: string) {
  const { id } = await repo.json("task", "add", "Count the beans", "--owner", name)
  await repo.as(name).json("task", "claim", id)
}

/** Calls an operation with the page's cookie, as the page's own script would. */
function callFrom(page, operation: string, input: object): Promise<string> {
  return page.evaluate(
    async ([name, body]) => {
      const headers = { "content-type": "application/json" }
      return (await fetch(`/page/call/${name}`, { method: "POST", headers, body })).text()
    },
    [operation, JSON.stringify({ ...input, key: crypto.randomUUID() })],
  )
}

describe.skipIf(skipWithout("tmux", findProgram("tmux")))("restart from the page", () => {
  test.for(SIZES)("on a %s, asks first, repeats the first start once, and is logged", async ([, options]) => {
    const { repo, first, quit, untilStart, starts, events } = await adaInTmux()
    const page = await openPage(repo, "/", options)
    quit()
    const card = page.locator("[data-kind=stall]")
    await expectText(card).toMatch(/ada was quit with t1 unfinished.*Restart.*Count the beans/)
    await expectCount(card.getByRole("link", { name: "Reply" })).toBe(0)

    await doubleTap(button(card, "Restart"))
    const dialog = page.getByRole("dialog", { name: "Restart ada?" })
    await expectText(dialog).toContain("the same program")
    expect([await auditPage(page), await events("member.restart_asked")]).toEqual([[], []])
    await loseNextAnswer(page, "repeatStart")
    await doubleTap(button(dialog, "Restart"))

    expect(await untilStart(2)).toMatchObject({ args: `--model m --resume talk-${first.pid}`, secret: SECRET })
    await expectText(page.locator(".work-status")).toContain("Work is moving: ada is working on 1 task")
    expect(await events("member.restart_asked")).toMatchObject([{ actor: "human", data: { member: "ada" } }])
    expect(starts()).toHaveLength(2)
  })

  test("takes nothing but a name, and spares an agent that is at work or was stopped on purpose", async () => {
    const { repo, tmux, first, starts } = await adaInTmux()
    const page = await openPage(repo, "/team/member/ada")
    tmux("send-keys", "-t", "project-ada", "-l", "a <b>wide</b> screen ".repeat(7))
    await expectText(page.locator(".peek-screen")).toContain("a <b>wide</b> screen")
    expect(await auditPage(page)).toEqual([])
    expect(await callFrom(page, "restart", { name: "ada" })).toContain("the page may not call")
    expect(await callFrom(page, "repeatStart", { name: "ada", env: { SECRET: "x" } })).toMatch(/invalid.*env/)
    expect(await callFrom(page, "repeatStart", { name: "ada" })).toContain("it isn't stalled")
    expect(isRunning(first.pid)).toBe(true)

    await repo.json("down")
    expect(await callFrom(page, "repeatStart", { name: "ada" })).toContain("it was stopped with earshot down")
    await tap(button(page, "Close"))
    await page.getByRole("link", { name: "Needs you" }).click()
    await expectText(page.locator(".work-status")).toContain("ada is down, and 1 task waits")
    expect(starts()).toHaveLength(1)
  })

  test("never starts a program with other variables than its own", async () => {
    const { repo, tmux, first, quit, starts, events } = await adaInTmux()
    const page = await openPage(repo)
    quit()
    await button(page, "Restart").click()
    tmux("kill-session", "-t", "project-ada")
    await button(page.getByRole("dialog"), "Restart").click()
    await expectText(page.getByRole("dialog").getByRole("alert")).toMatch(/variables is gone.*earshot restart ada/)
    expect([starts().length, isRunning(first.pid), await events("member.restart_asked")]).toEqual([1, false, []])
  })

  test("isn't offered once the user has opened the agent in a window of their own", async () => {
    const { repo, tmux, quit, untilStart } = await adaInTmux()
    const page = await openPage(repo)
    quit()
    await button(page, "Restart").waitFor()
    tmux("new-session", "-d", "-s", "own", "-c", repo.path, "env", "EARSHOT_AS=ada", "claude")
    const own = await untilStart(2)
    for (const pid of [own.pid, own.child]) await killAndWait(pid)
    await expectText(page.locator("[data-kind=stall]")).toMatch(/can't be restarted from here.*earshot restart ada/)
    await expectCount(button(page, "Restart")).toBe(0)
    expect(await callFrom(page, "repeatStart", { name: "ada" })).toContain("a window that earshot didn't start")
  })

  test("ends a client that hangs under earshot run, which starts it again in its terminal", async () => {
    const { repo, tmux, untilStart } = repositoryWithClient()
    repo.write("earshot.yaml", "timing: { silent: 3s }\n")
    const run = [...repo.command, "run", "claude", "--model", "m"]
    tmux("new-session", "-d", "-s", "own", "-c", repo.path, "env", `SECRET=${SECRET}`, ...run)
    const first = await untilStart(1)
    await giveTask(repo, "claude")
    const page = await openPage(repo)
    await expectText(page.locator("[data-kind=stall]")).toContain("no sign of life")
    await button(page, "Restart").click()
    await button(page.getByRole("dialog"), "Restart").click()
    const second = await untilStart(2)
    expect(second).toMatchObject({ args: `--model m --resume talk-${first.pid}`, secret: SECRET })
    expect(isRunning(first.pid)).toBe(false)
    tmux("send-keys", "-t", "own", "0", "Enter")
    await expect.poll(() => tmux("list-sessions")).toBe("")
  })
})
