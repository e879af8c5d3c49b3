import type { startupOperations } from "../../contract/operations/startup.js"
import type { Handlers } from "../team/context.js"
import { stopMembers } from "./down.js"
import { jobsOf } from "./jobs.js"
import { startMembers } from "./up.js"

// No result is kept: a repeat does only what is left to do, and a result may quote a program's output.
const onlyPrepared = {
  run: async <Result>(_call: unknown, _input: unknown, result: unknown) => result as Result,
  repeat: { keep: () => undefined },
}

export const startupHandlers: Handlers<typeof startupOperations> = {
  up: { ...onlyPrepared, prepare: startMembers },
  down: { ...onlyPrepared, prepare: stopMembers },
  upProgress: { ...onlyPrepared, prepare: async ({ store }) => ({ members: jobsOf(store).progress() }) },
}
