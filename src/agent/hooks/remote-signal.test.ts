import { join } from "node:path"
import { expect, test } from "vitest"
import { newRepository } from "../../../test/support/cli.js"
import { toRemoteSignal } from "./remote-signal.js"

test("a remote hub is told of edits in the team's repository, and in no other", () => {
  const [{ path: root }, other] = [newRepository(), newRepository()]
  const files = ["src/a.ts", join(other.path, "src/b.ts"), "../c.ts"]
  const signal = { event: "beforeEdit", client: "opencode", cwd: root, windows: [], files }
  expect(toRemoteSignal(signal, root).files).toEqual(["src/a.ts"])
})
