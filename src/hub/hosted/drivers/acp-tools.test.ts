import { once } from "node:events"
import { rmSync } from "node:fs"
import { connect } from "node:net"
import { dirname } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { ToolBridge } from "./acp-tools.js"

test("the tools can be reached again at the next turn after the temporary folder was cleaned", async () => {
  const bridge = await ToolBridge.open()
  onTestFinished(() => bridge.close())
  const path = bridge.server.args.at(-1)
  rmSync(dirname(path), { recursive: true })

  bridge.serve({ caller: {}, run: {}, root: "/", dir: "/" })
  await once(connect(path), "connect")
  await expect.poll(() => bridge.isReached).toBe(true)
})
