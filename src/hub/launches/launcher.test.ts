import { readdirSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { temporaryFolder } from "../../../test/support/temporary-folder.js"
import { newLauncher } from "./launcher.js"

test("no file keeps the variables of a launcher that was ended before it read them", async () => {
  const dir = temporaryFolder()
  const ended = { socket: "", session: "", id: "%0", process: { pid: 2 ** 30, birth: "" } }
  await newLauncher(dir).start({ argv: ["true"], cwd: dir, env: { KEY: "secret" }, awaitsTools: false }, ended)
  expect(readdirSync(join(dir, "launch"))).toEqual([])
})
