import { type Command, Option } from "commander"
import { EarshotError } from "../../core/errors.js"
import { chosenDatabase, locateTeamFor } from "../../shared/local/database-choice.js"
import { fetchInfo } from "../actions/hub-info.js"
import { stopHub } from "../actions/stop-hub.js"
import { asWholeNumber, setAction, subcommand } from "../helpers/command.js"
import { printStderr } from "../helpers/terminal.js"
import { viewInfo } from "../views/hub-info.js"

export function addHubCommands(earshot: Command): void {
  const demo = subcommand(earshot, "demo", "watch scripted agents ship a release").option("--once", "exit at the end")
  setAction<[], { once?: boolean }>(demo, async (cli, _, { once = false }) =>
    (await import("../demo/demo.js")).runDemo({ once, json: cli.json }),
  )

  const mcp = subcommand(earshot, "mcp", "serve the MCP tools on standard input and output")
  mcp.addOption(new Option("--client <client>", "the connected client that starts it").hideHelp())
  setAction<[], { client?: string }>(mcp, async (cli, _, { client }) =>
    (await import("../../agent/mcp/stdio.js")).serveMcp({ as: cli.as, client }),
  )

  setAction(subcommand(earshot, "info", "where the hub is"), async (cli) => cli.show(await fetchInfo(cli), viewInfo))

  const serve = subcommand(earshot, "serve", "run the hub in the foreground; otherwise it starts by itself")
    .option("--host <host>", "the address to listen on (default: 127.0.0.1)")
    .option("--port <n>", "the port (default: the last one, or any)", asWholeNumber(0, 65_535))
    .option("--database <url>", "postgres://…, to serve every team there, or sqlite (default: $EARSHOT_DATABASE_URL)")
  setAction<[], { host?: string; port?: number; database?: string }>(serve, async (cli, _, options) => {
    const database = chosenDatabase(process.env, options.database)
    const location = locateTeamFor(database, process.cwd(), process.env)
    const server = await import("../../hub/server/serve.js")
    const { hub, stopped } = await server.serve({ ...options, location, database, isForeground: true })
    if (!stopped) {
      const message = `this team's hub already runs, at ${hub.url} (process ${hub.pid}).`
      throw new EarshotError("conflict", message, "earshot stop ends it.")
    }
    await cli.show({ pid: hub.pid, url: hub.url, dir: hub.dir, version: hub.version, phone: hub.phone }, viewInfo)
    printStderr(`The hub stopped, because ${await stopped}.`)
    process.exit(0)
  })

  setAction(subcommand(earshot, "stop", "stop the hub; mail is kept"), async (cli) =>
    cli.show({ stopped: await stopHub(cli) }, ({ stopped }) =>
      stopped ? `The hub ${cli.finder.location ? "has stopped" : "is stopping"}.` : "No hub was running.",
    ),
  )
}
