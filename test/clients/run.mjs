// Runs the client tests, on the pinned clients and with no network.
import { join } from "node:path"
import { runWithClients } from "./offline-run.mjs"

const repository = join(import.meta.dirname, "..", "..")
const vitest = [join(repository, "node_modules", "vitest", "vitest.mjs"), "run"]
const config = ["--config", join(import.meta.dirname, "vitest.config.ts")]
runWithClients([...vitest, ...config, ...process.argv.slice(2)], repository)
