import { readdirSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { startTeam } from "../../../test/support/team.js"
import { withLocalContext } from "./local-context.js"

test("a refused report leaves no file in the dropbox, unless a message that was sent has the same one", async () => {
  const team = await startTeam("sqlite")
  const stateFolder = join(team.root, ".earshot")
  const caller = withLocalContext(team.tess, { cwd: team.root, stateFolder })
  const send = (to: string) => caller.call("send", { to, text: "Findings", report: "# All is well" } as never)
  const files = () => readdirSync(join(stateFolder, "dropbox"))

  await expect(send("nobody")).rejects.toMatchObject({ code: "unknown_name" })
  expect(files()).toEqual([])
  await Promise.allSettled([send("nobody"), send("ira")])
  expect(files()).toHaveLength(1)
  await expect(send("nobody")).rejects.toMatchObject({ code: "unknown_name" })
  expect(files()).toHaveLength(1)
})
