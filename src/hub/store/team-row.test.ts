import { join } from "node:path"
import { expect, inject, onTestFinished, test } from "vitest"
import { refusal, startTeam, texts } from "../../../test/support/team.js"
import { SettingsFile } from "../../shared/local/settings-file.js"
import { openTeam } from "../server/teams/open-team.js"

test.skipIf(!inject("postgres"))("two teams on one PostgreSQL share no mail, keys, tokens, pause or log", async () => {
  const { root, hub, clock, ralph, human, tokenFor } = await startTeam("postgres")
  const { dispatcher } = await openTeam(hub.database, "other", {
    ...hub.runtime.parts,
    clock,
    settingsFile: new SettingsFile(join(root, "earshot.yaml")),
  })
  onTestFinished(() => dispatcher.close())
  const other = (as, operation, input = {}, token = null) =>
    dispatcher.call(operation, input, { token, as, via: "api" })

  const { id } = await ralph.send("tess", "note of ours", { key: "k" })
  await other("ralph", "send", { to: "tess", text: "note of theirs", key: "k" })
  await human.call("pause", {})

  expect(texts((await human.call("search", { words: "note" })).messages)).toEqual(["note of ours"])
  expect((await other("human", "search", { words: "ours" })).messages).toEqual([])
  expect(texts((await other("tess", "take", { wait: true })).messages)).toEqual(["note of theirs"])
  expect(await ralph.states(id)).toEqual({ tess: "queued" })
  expect((await refusal(other("human", "show", { id }))).code).toBe("not_found")
  expect((await refusal(other("tess", "inbox", {}, await tokenFor("tess")))).code).toBe("unauthorized")
  expect(await other("human", "verify")).toMatchObject({ ok: true, count: 6 })
})
