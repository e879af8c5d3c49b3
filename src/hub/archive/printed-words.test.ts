import { appendFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { onEachDatabase } from "../../../test/support/databases.js"
import { startStallTeam } from "../../../test/support/stalls.js"
import { isInFiles, placesOf } from "../../../test/support/traces.js"
import { claudeRecords, jsonLines } from "../../../test/support/transcripts.js"

const SECRET = "zymurgy"

/** The ways in which an agent's or its client's words reach the hub. */
const WAYS = {
  "last words": (ada) => ada.stop(`The key is ${SECRET}.`),
  "a dialog": (ada) => ada.hook("dialog", { dialog: { kind: "permission", text: `echo ${SECRET}` } }),
  "a tool call": (ada) => ada.hook("tool", { call: { tool: "Bash", text: `echo ${SECRET}` } }),
  "a retry": (ada) => ada.hook("retrying", { error: "overloaded", errorText: `Bad key ${SECRET}` }),
  "a failure": (ada) => ada.fail("billing_error", { errorKind: "account", errorText: `Bad key ${SECRET}` }),
}

async function withSecret(dialect, tell) {
  const team = await startStallTeam(dialect)
  const ada = await team.atWork("ada")
  await tell(ada)
  await team.advance("10s")
  expect(await placesOf(team, SECRET)).not.toEqual([])
  return { team, ada }
}

onEachDatabase((dialect) => {
  test.for(Object.keys(WAYS))(
    "%s is left out of an export's members and sessions, and goes with an erase",
    async (way) => {
      const { team } = await withSecret(dialect, WAYS[way])
      let exported = ""
      await team.hub.dispatcher.exportTeam(async (text) => {
        exported += text
      })
      const rows = exported.split("\n").filter((line) => /^\{"table":"(members|sessions)"/.test(line))
      expect(rows.length).toBeGreaterThan(5)
      expect(rows.join()).not.toContain(SECRET)

      await team.human.call("erase", { member: "ada" })
      await team.advance("1m")
      expect(await placesOf(team, SECRET)).toEqual([])
      if (dialect === "sqlite") expect(await isInFiles(team, SECRET)).toBe(false)
      expect(await team.human.call("verify", {})).toMatchObject({ ok: true })
    },
  )

  test("a day after the stall is over and the window has closed, the words are gone by themselves", async () => {
    const { team, ada } = await withSecret(dialect, WAYS["last words"])
    await ada.as.call("finishTask", { id: "t1", result: "Done." })
    await ada.hook("end", { wasQuit: true })
    await team.advance("23h")
    expect(await placesOf(team, SECRET)).toEqual(expect.arrayContaining(["messages", "sessions"]))
    await team.advance("2h")
    expect(await placesOf(team, SECRET)).toEqual([])
    expect(await team.human.call("verify", {})).toMatchObject({ ok: true })
  })
})

test("after an erase, peek shows only what the transcript has gained since", async () => {
  const team = await startStallTeam("sqlite")
  const ada = await team.atWork("ada")
  const { says, calls } = claudeRecords(team.clock)
  const transcript = join(team.root, "ada.jsonl")
  appendFileSync(transcript, jsonLines(says(SECRET), calls(SECRET)))
  await ada.hook("tool", { transcript })
  await team.human.call("erase", { member: "ada" })
  await team.advance("1s")
  appendFileSync(transcript, jsonLines(calls("ls")))
  expect(await team.human.call("peek", { name: "ada" })).toMatchObject({ lastText: null, recent: [{ text: "ls" }] })
})
