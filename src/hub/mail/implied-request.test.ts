import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { modes, refusal, startTeam, testClient } from "../../../test/support/team.js"
import { withReportSnapshots } from "../../shared/mcp/tools.js"

const propose = (from, to, rest = {}) => from.send(to, "Shall we use tabs?", { kind: "proposal", ...rest })

onEachDatabase((dialect) => {
  test("an answer with no replyTo answers the one open request of its recipient", async () => {
    const { ralph, tess, ira } = await startTeam(dialect)
    const other = await propose(ira, "tess")
    for (const kind of ["approval", "rejection", "response", "disagreement"]) {
      const { id } = await propose(ralph, "tess")
      await tess.read()
      const answer = await tess.send("ralph", "That is my view of tabs", { kind })
      expect(answer.notes).toContain(`It answers ${id}.`)
      expect([await ralph.requestState(id), (await ralph.show(answer.id)).replyTo]).toEqual(["answered", id])
    }
    expect(await ira.requestState(other.id)).toBe("open")
  })

  test("an answer that could mean several requests is refused with their ids, unless its ref names one", async () => {
    const { ralph, tess } = await startTeam(dialect)
    const [first, second] = [await propose(ralph, "tess"), await ralph.request("tess", "Ship?")]
    await tess.read()
    expect((await refusal(tess.send("ralph", "Yes", { kind: "approval" }))).message).toBe(
      `the approval must say which message it answers: ${second.id} (ralph's request) or ${first.id} (ralph's proposal).`,
    )
    await tess.send("ralph", "Yes", { kind: "approval", ref: `message:${first.id}` })
    expect([await ralph.requestState(first.id), await ralph.requestState(second.id)]).toEqual(["answered", "open"])
  })
})

test("a proposal that its recipient hasn't been handed, or that is overdue, is never approved on a guess", async () => {
  const { ralph, tess, clock } = await startTeam("sqlite")
  const { id } = await propose(ralph, "tess", { deadline: "1m" })
  const approve = async () => (await refusal(tess.send("ralph", "Yes", { kind: "approval" }))).message
  expect(await approve()).toContain(`${id} (ralph's proposal, which you haven't read)`)
  await tess.read()
  await clock.advance("2m")
  expect(await approve()).toContain(`${id} (ralph's proposal, overdue)`)
})

test("an approval from a member that was asked nothing is sent with no replyTo", async () => {
  const { ralph, tess } = await startTeam("sqlite")
  const { id } = await propose(ralph, "ira")
  const approval = await tess.send("ralph", "The patch is good", { kind: "approval" })
  expect([(await tess.show(approval.id)).replyTo, await ralph.requestState(id)]).toEqual([null, "open"])
})

test("a post is answered in its room, but words for its author alone are not posted there", async () => {
  const { ralph, tess } = await startTeam("sqlite")
  const { id } = await propose(ralph, "general,tess")
  await tess.read()
  expect((await refusal(tess.send("ralph", "Between us, no", { kind: "rejection" }))).message).toContain(id)
  expect((await tess.send("general", "Yes", { kind: "approval" })).notes).toContain(`It answers ${id}.`)
})

test("a report says that it wakes nobody, unless it asks for an answer, and then it wakes", async () => {
  const team = await startTeam("sqlite")
  const send = (rest) =>
    testClient(withReportSnapshots(team.ralph)).send("tess", "Please review", { report: "# Plan", ...rest })
  const filed = await send({})
  expect([modes(filed), filed.notes[0]]).toEqual([{ tess: "passive" }, expect.stringMatching(/^Nobody will be woken/)])
  for (const asking of [
    { deadline: "5m" },
    { options: ["Yes", "No"] },
    { requiresResponse: true },
    { kind: "request" },
  ]) {
    const receipt = await send(asking)
    expect([modes(receipt), receipt.request?.state]).toEqual([{ tess: "wake" }, "open"])
    expect(receipt.notes.join()).not.toContain("Nobody")
  }
})
