import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { temporaryFolder } from "../../../../test/support/temporary-folder.js"
import { ADAPTERS } from "../registry.js"
import { Installation } from "./installation.js"

test("a file that changes while connect is at work is not overwritten, and the files before it are put back", () => {
  const root = temporaryFolder()
  const folder = join(root, ".codex")
  mkdirSync(folder)
  writeFileSync(join(folder, "config.toml"), "# Mine.\n")
  const installation = new Installation(ADAPTERS.codex, { root, dir: temporaryFolder() }, { HOME: temporaryFolder() })
  const plans = installation.planConnect()
  writeFileSync(join(folder, "hooks.json"), "{}")

  expect(() => installation.connect(plans)).toThrow("hooks.json was left as it is, because another program changed it")
  const files = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")])
  expect(Object.fromEntries(files)).toEqual({ "config.toml": "# Mine.\n", "hooks.json": "{}" })
})
