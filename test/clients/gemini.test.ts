import { expect, test } from "vitest"
import { newTeam, turn } from "./team.js"

test("outside tmux, status and receipts say that Gemini CLI sees mail at its next turn, and it does", async () => {
  const team = await newTeam()
  const client = await team.open("gemini", { command: ["env", "-u", "TMUX", "-u", "TMUX_PANE", "gemini"] })
  await team.untilState("gemini", "idle")
  const why = "Gemini CLI can be woken only in tmux"

  const { deliveries } = await team.send("gemini", "When you have a moment.")
  expect(deliveries[0].absence).toBe(`idle, and will see it at its next turn: ${why}`)
  expect((await team.sandbox.run(["earshot", "status"])).stdout).toContain(`will see mail at its next turn: ${why}`)
  expect((await turn(client, "Any news"))[0].latest).toContain("| When you have a moment.")
  expect(await team.wakesOf("gemini")).toBe(0)
})
