import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { parse } from "smol-toml"
import { expect, test } from "vitest"
import { temporaryFolder } from "../../../../test/support/temporary-folder.js"
import { withCommitProfile } from "./codex-commits.js"

const PATHS = { writable: ['/a "b"/objects'], readOnly: ['/a "b"/objects/info'] }
const RULES = { '/a "b"/objects': "write", '/a "b"/objects/info': "read" }

function granted(config: string, ...given: string[]) {
  const home = temporaryFolder()
  writeFileSync(join(home, "config.toml"), config)
  writeFileSync(join(home, "careful.config.toml"), 'sandbox_mode = "read-only"')
  const args = withCommitProfile(given, PATHS, home, home)
  const profile = args.find((arg) => arg.startsWith("permissions."))
  return profile ? { others: args.slice(0, -4), ...parse(profile).permissions["earshot-commits"] } : args
}

test("the profile is the user's own sandbox, with git's paths added", () => {
  expect(granted("", "--search")).toEqual({ others: ["--search"], extends: ":workspace", filesystem: RULES })
  expect(granted('default_permissions = "mine"')).toEqual({ others: [], extends: "mine", filesystem: RULES })
  const config = 'sandbox_mode = "read-only"\n[sandbox_workspace_write]\nnetwork_access = true\nwritable_roots = ["/c"]'
  expect(granted(config, "--sandbox=workspace-write")).toEqual({
    others: [],
    extends: ":workspace",
    filesystem: { "/c": "write", ...RULES },
    network: { enabled: true },
  })
})

test.each([
  ['sandbox_mode = "read-only"'],
  ['default_permissions = ":danger-full-access"'],
  ["", "-s", "read-only"],
  ["", "-c", "sandbox_mode=read-only"],
  ["", "--profile=careful"],
  ["", "--yolo"],
])("a sandbox that is read-only or off stays so: %s %s %s", (config, ...given) => {
  expect(granted(config, ...given)).toEqual(given)
})
