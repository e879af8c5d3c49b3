import { expect, test } from "vitest"
import { onEachDatabase } from "../../../../test/support/databases.js"
import { modes, startTeam } from "../../../../test/support/team.js"

// As written, as stored, mode, needs an answer, priority.
const KINDS = [
  [undefined, "message", "wake", false, "normal"],
  ["message", "message", "wake", false, "normal"],
  ["request", "request", "wake", true, "normal"],
  ["question", "request", "wake", true, "normal"],
  ["request_help", "request_help", "wake", true, "normal"],
  ["handoff", "handoff", "wake", true, "normal"],
  ["proposal", "proposal", "wake", true, "normal"],
  ["propose", "proposal", "wake", true, "normal"],
  ["blocker_alert", "blocker_alert", "wake", true, "high"],
  ["escalation", "escalation", "wake", true, "high"],
  ["response", "response", "wake", false, "normal"],
  ["approval", "approval", "wake", false, "normal"],
  ["rejection", "rejection", "wake", false, "normal"],
  ["disagreement", "disagreement", "wake", false, "normal"],
  ["flag", "flag", "wake", false, "normal"],
  ["status_update", "status_update", "quiet", false, "normal"],
  ["Status-Update", "status_update", "quiet", false, "normal"],
  ["heads_up", "heads_up", "quiet", false, "normal"],
  ["notification", "heads_up", "quiet", false, "normal"],
  ["inform", "heads_up", "quiet", false, "normal"],
  ["check_in", "check_in", "quiet", false, "low"],
  ["gratitude", "gratitude", "quiet", false, "low"],
  ["ingest", "ingest", "passive", false, "normal"],
]

onEachDatabase((dialect) => {
  test("each kind, in each spelling, has its default mode, requiresResponse and priority", async () => {
    const { ralph, human } = await startTeam(dialect)
    const earlier = await human.send("ralph", "Hello")
    const found = []
    for (const [kind] of KINDS) {
      const { id } = await ralph.send("human", "Hi", { kind, replyTo: kind === "response" ? earlier.id : undefined })
      const shown = await ralph.show(id)
      found.push([kind, shown.kind, shown.deliveries[0].mode, shown.requiresResponse, shown.priority])
    }
    expect(found).toEqual(KINDS)
  })

  test("the sender may override a kind's priority and requiresResponse", async () => {
    const { ralph } = await startTeam(dialect)
    const { id } = await ralph.send("tess", "Stuck", {
      kind: "blocker_alert",
      priority: "low",
      requiresResponse: false,
    })
    expect(await ralph.show(id)).toMatchObject({ priority: "low", request: null })
  })

  test("a quiet kind wakes when it is urgent or needs an answer, and the receipt says why", async () => {
    const { ralph } = await startTeam(dialect)
    const headsUp = (rest) => ralph.send("tess", "Note", { kind: "heads_up", ...rest })
    expect(modes(await headsUp({ priority: "high" }))).toEqual({ tess: "quiet" })
    for (const [rest, why] of [
      [{ priority: "urgent" }, /urgent/],
      [{ requiresResponse: true }, /needs an answer/],
    ]) {
      const receipt = await headsUp(rest)
      expect(modes(receipt)).toEqual({ tess: "wake" })
      expect(receipt.notes).toContainEqual(expect.stringMatching(why))
    }
  })
})
