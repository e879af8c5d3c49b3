import { expect, test } from "vitest"
import { startCodingTeam } from "../../../test/support/task-code.js"
import { refusal } from "../../../test/support/team.js"
import { claim, finish, startWorkTeam } from "../../../test/support/work.js"

test.for([
  ["title", "title", "Theirs", "Mine"],
  ["text", "request", "Theirs", "Mine"],
  ["owner", "owner", "dev", ""],
  ["after", "dependencies", ["t1"], []],
  ["priority", "priority", "high", "low"],
  ["complexity", "complexity", "high", "low"],
  ["intent", "intent", "", "test"],
])("an edit is refused whole if its %s has changed since it was read", async ([field, name, theirs, mine]) => {
  const { add, ralph, human, task } = await startWorkTeam("sqlite")
  await add("First")
  const was = await add("Second", { text: "Do it", intent: "deploy" })
  await ralph.call("editTask", { id: "t2", [field]: theirs, was })
  const now = await task("t2")
  expect(await refusal(human.call("editTask", { id: "t2", title: "Mine", [field]: mine, was }))).toMatchObject({
    code: "conflict",
    message: `the ${name} of t2 changed after you read it, so nothing was edited.`,
  })
  expect(await task("t2")).toEqual(now)
})

test("changes to other fields, the same change, and an owner's new name are no conflict", async () => {
  const { add, ralph, human } = await startWorkTeam("sqlite")
  await human.call("join", { name: "sam" })
  const was = await add("Build", { text: "Do it", owner: "sam" })
  await ralph.call("editTask", { id: "t1", text: "Theirs", priority: "high" })
  await human.call("rename", { name: "sam", to: "samuel" })
  const edited = await human.call("editTask", { id: "t1", title: "Mine", priority: "high", owner: "ira", was })
  expect(edited).toMatchObject({ title: "Mine", text: "Theirs", owner: "ira" })
})

test("a buffer that has a task keeps its claim, files and commits when the task is assigned to the resting agent", async () => {
  const team = await startCodingTeam("sqlite", { settings: "  sam: { buffer: dev }\n" })
  const { add, ralph, human, task } = team
  const dev = team.inWorktree("dev")
  await claim(dev, (await add("Build")).id)
  await dev.call("reserve", { patterns: ["a.ts"] })
  dev.commit("a.ts")
  await human.call("rest", { name: "sam" })
  await dev.read()
  expect(await ralph.call("editTask", { id: "t1", owner: "sam" })).toMatchObject({
    state: "active",
    owner: "dev",
    notes: [expect.stringMatching(/^sam is resting.*, so t1 stays with its buffer, dev, who has it already\.$/)],
  })
  expect(await dev.read()).toEqual([])
  expect((await human.call("reservations", {})).reservations).toHaveLength(1)
  dev.commit("b.ts")
  expect((await task("t1")).code.files).toEqual(["a.ts", "b.ts"])
  await finish(dev, "t1")

  await claim(dev, (await add("Mend")).id)
  expect((await ralph.call("editTask", { id: "t2", owner: "sam", priority: "urgent" })).owner).toBe("sam")
})
