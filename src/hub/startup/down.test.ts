import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startStallTeam } from "../../../test/support/stalls.js"
import { refusal } from "../../../test/support/team.js"
import { newWindow } from "../../../test/support/windows.js"
import { saveLaunch } from "../launches/records.js"

onEachDatabase((dialect) => {
  /** ada has a task and a question in hand, and her window has gone with its tmux server. */
  async function teamWithAdaCutOff() {
    const team = await startStallTeam(dialect)
    const ada = await team.atWork("ada")
    const question = await team.lead.as.call("send", { to: "ada", kind: "request", text: "How many?" })
    await team.lead.as.call("addTask", { title: "Later", owner: "ada" })
    await ada.kill()
    await team.hub.runtime.transactions.change((change) =>
      saveLaunch(change, change.roster.require("ada").id, {
        program: { client: "claude", command: null },
        folder: team.root,
      }),
    )
    return { team, question }
  }

  test("a member that is down is no stall and keeps its tasks, and a question to it waits", async () => {
    const { team, question } = await teamWithAdaCutOff()
    expect((await team.human.call("down", {})).members).toMatchObject([{ name: "ada", state: "down" }])
    await team.advance("3h")
    expect(await team.member("ada")).toMatchObject({ state: "offline", down: true, stall: null })
    expect([await team.pending(), await team.mailFor("lena")]).toEqual([[], []])
    expect((await team.human.call("tasks", {})).tasks.map(({ owner }) => owner)).toEqual(["ada", "ada"])
    expect((await team.human.send("ada", "Hello?")).notes).toEqual(["ada is down, until the human runs earshot up."])

    await team.open("ada")
    expect((await team.member("ada")).down).toBe(false)
    const stateOfQuestion = async () => (await team.human.call("show", { id: question.id })).request.state
    expect(await stateOfQuestion()).toBe("open")
    await team.advance("31m")
    expect(await stateOfQuestion()).toBe("timed_out")
  })

  test.for([
    ["has ended", {}],
    ["it can't find", { windows: [{ process: null, name: "ada", isHeadless: false, env: {} }] }],
  ])("a late hook whose client %s doesn't bring the member back", async ([, late]) => {
    const { team } = await teamWithAdaCutOff()
    const starting = await newWindow(team, { name: "ada" })
    await starting.kill()
    await team.human.call("down", {})
    await starting.signal("start", late)
    expect(await team.member("ada")).toMatchObject({ state: "offline", down: true })
  })

  test("a deadline that the asker has chosen holds while the member is down", async () => {
    const { team } = await teamWithAdaCutOff()
    await team.human.call("down", {})
    const { id } = await team.human.call("send", { to: "ada", kind: "request", text: "Now?", deadline: "1m" })
    await team.advance("2m")
    expect((await team.human.call("show", { id })).request.state).toBe("timed_out")
  })

  test("mail that was leased is offered again at once", async () => {
    const { team, question } = await teamWithAdaCutOff()
    await team.as("ada").call("take", { reader: "hook" })
    await team.human.call("down", {})
    const { messages } = await team.as("ada").call("take", { reader: "next" })
    expect(messages.map(({ id }) => id)).toContain(question.id)
  })

  test("up and down leave a window alone that the user has opened, and are only for this machine's human", async () => {
    const team = await startStallTeam(dialect)
    const names = ["lena"]
    const where = "open in a window of Claude Code that earshot didn't start"
    expect((await team.human.call("up", { names })).members).toMatchObject([
      { state: "ready", wasStarted: false, notes: [`lena is ${where}, and is left as it is.`] },
    ])
    expect((await team.human.call("down", { names })).members).toMatchObject([{ state: "running", wasStopped: false }])
    expect((await refusal(team.human.call("up", {}))).message).toBe("there is nobody to start.")
    const remote = team.withToken(await team.tokenFor("human"))
    for (const caller of [remote, team.lead.as])
      for (const name of ["up", "down"]) expect((await refusal(caller.call(name, { names }))).code).toBe("forbidden")
  })
})
