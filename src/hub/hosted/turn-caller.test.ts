import { expect, test } from "vitest"
import { startTeam } from "../../../test/support/team.js"
import { takeMail } from "../../shared/local/leased-messages.js"
import { callerFor } from "./turn-caller.js"

test("mail that a tool confirms stays with the turn, and mail that it gives back is queued again", async () => {
  const { ralph, tess } = await startTeam("sqlite")
  const caller = callerFor({ id: "turn", caller: tess, run: { env: [] }, signal: new AbortController().signal })
  const seen = await ralph.send("tess", "Shown to the model")
  await (await takeMail(caller, {})).leased.confirm()
  const unseen = await ralph.send("tess", "Taken by a call that is cancelled")
  await (await takeMail(caller, {})).leased.release()
  expect([await ralph.states(seen.id), await ralph.states(unseen.id)]).toEqual([
    { tess: "delivered" },
    { tess: "queued" },
  ])
})
