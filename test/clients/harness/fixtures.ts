import { onTestFinished } from "vitest"
import type { Reply, Script } from "./model/script.js"
import { Sandbox } from "./sandbox.js"

/** A sandbox that is cleaned up when the current test ends, however it ends. */
export async function sandboxForTest(): Promise<Sandbox> {
  const sandbox = await Sandbox.create()
  onTestFinished(() => sandbox.dispose())
  return sandbox
}

/** A step of a script that keeps the turn open until the test calls `release`. */
export function heldReply(): { step: Script; release: (reply: Reply) => void } {
  let release: (reply: Reply) => void = () => {}
  const released = new Promise<Reply>((resolve) => {
    release = resolve
  })
  return { step: () => released, release }
}
