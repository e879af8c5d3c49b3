import { expect, test } from "vitest"
import { refusal, startTeam } from "../../../test/support/team.js"
import { formatBody, frameMessage } from "../../contract/wording/frame.js"

async function asked(options: string[]) {
  const team = await startTeam("sqlite")
  const { id } = await team.ralph.send("human", "Which?", { options })
  return { ...team, id, answer: () => team.ralph.call("answer", { id }) }
}

test.for([
  [["4", "8", "12"], "12", "12"],
  [["2", "1"], "1", "1"],
  [["Ship", "Wait"], "2", "Wait"],
  [["Plan 1", "Plan 2"], "2", "Plan 2"],
  [["Keep utf8", "Use utf16"], "2", "Use utf16"],
  [["Allow once", "Allow for 30 days"], "1", "Allow once"],
  [["Tonight at 02:00", "Now"], "1", "Tonight at 02:00"],
  [["Makefile", "makefile"], "makefile", "makefile"],
  [["Makefile", "makefile"], "2", "makefile"],
] as const)("among %j, the reply %j chooses %j", async ([options, typed, choice]) => {
  const { human, id, answer } = await asked([...options])
  await human.reply(id, typed)
  expect(await answer()).toMatchObject({ text: choice, choice })
})

test.for([
  [["4", "8", "12"], "2"],
  [["4", "8", "none"], "3"],
  [["Use 4 workers", "Use 8 workers"], "2"],
  [["Python 2", "The latest"], "2"],
  [["Tonight at 02:00", "Now"], "2"],
  [["At 03:00", "At 04:00"], "1"],
  [["Makefile", "makefile"], "MAKEFILE"],
] as const)("among %j, %j is refused as a reply and as a recommendation", async ([options, typed]) => {
  const { human, ralph, id } = await asked([...options])
  const { message, hint } = await refusal(human.reply(id, typed))
  expect(`${message} ${hint}`).toContain(`"${options[1]}"`)
  expect(await ralph.requestState(id)).toBe("open")
  const recommending = ralph.send("human", "Which?", { options: [...options], recommend: typed })
  expect((await refusal(recommending)).message).toContain("not one of the options")
})

test("options that their positions would not pick are listed without numbers", async () => {
  const { human, id } = await asked(["4", "8"])
  expect(formatBody(await human.show(id))).toBe("Which?\n- 4\n- 8")
})

test("a choice needs no text, and is never taken for a position", async () => {
  const { human, id, answer } = await asked(["Ship", "Wait"])
  expect((await refusal(human.call("send", { replyTo: id, choice: "2" }))).message).toContain('no option "2"')
  await human.call("send", { replyTo: id, choice: "Wait" })
  expect(await answer()).toMatchObject({ text: "Wait", choice: "Wait" })
})

test("a note goes with a choice, is not read as another, and outlives the erased question", async () => {
  const { human, id, answer } = await asked(["Ship", "Wait"])
  const reply = await human.reply(id, "1", { choice: "Wait" })
  expect(await answer()).toMatchObject({ text: "Wait\n\n1", choice: "Wait" })
  expect(frameMessage(await answer(), { budget: 1000, now: 0 })).toMatch(
    /adding a note below it.*\n\| Wait\n\| \n\| 1$/,
  )

  await human.call("erase", { id })
  expect(await human.show(reply.id)).toMatchObject({ text: "(erased)\n\n1", choice: "(erased)" })
})

test("a choice is refused unless it replies to a message with options", async () => {
  const { human, ralph } = await startTeam("sqlite")
  const { id } = await ralph.request("human", "Ship?")
  expect((await refusal(human.reply(id, "", { choice: "Yes" }))).message).toContain("offers no options")
  expect((await refusal(human.send("ralph", "", { choice: "Yes" }))).message).toContain("which message it answers")
})
