import { type Command, Option } from "commander"
import { EarshotError } from "../../core/errors.js"
import { printable } from "../../core/text.js"
import { chosenDatabase, locateTeamFor } from "../../shared/local/database-choice.js"
import { stopHub } from "../actions/stop-hub.js"
import { asWholeNumber, setAction } from "../helpers/command.js"
import { printStderr } from "../helpers/terminal.js"

interface Info {
  pid: number
  url: string
  dir: string | null
  version: string
}

export function addHubCommands(earshot: Command): void {
  setAction<[], { once?: boolean }>(
    earshot.command("demo").description("watch scripted agents ship a release").option("--once", "exit at the end"),
    async (cli, _, { once = false }) => (await import("../demo/demo.js")).runDemo({ once, json: cli.json }),
  )

  const mcp = earshot.command("mcp").description("serve the MCP tools on standard input and output")
  mcp.addOption(new Option("--client <client>", "the connected client that starts it").hideHelp())
  setAction<[], { client?: string }>(mcp, async (cli, _, { client }) =>
    (await import("../../agent/mcp/stdio.js")).serveMcp({ as: cli.as, client }),
  )

  setAction(earshot.command("info").description("where the hub is"), async (cli) => {
    const info = await cli.connection.request(
      () => ({ method: "GET", path: "/v1/info" }),
      (body) => body as Info,
    )
    await cli.show(info, viewInfo)
  })

  const serve = earshot
    .command("serve")
    .description("run the hub in the foreground; otherwise it starts by itself")
    .option("--host <host>", "the address to listen on (default: 127.0.0.1)")
    .option("--port <n>", "the port (default: the last one, or any)", asWholeNumber(0, 65_535))
    .option("--database <url>", "postgres://…, to serve every team there, or sqlite (default: $EARSHOT_DATABASE_URL)")
  setAction<[], { host?: string; port?: number; database?: string }>(
    serve,
    async (cli, _, { host, port, ...options }) => {
      const database = chosenDatabase(process.env, options.database)
      const location = locateTeamFor(database, process.cwd(), process.env)
      const { hub, stopped } = await (await import("../../hub/server/serve.js")).serve({
        location,
        database,
        isForeground: true,
        host,
        port,
      })
      if (!stopped) {
        throw new EarshotError(
          "conflict",
          `this team's hub already runs, at ${hub.url} (process ${hub.pid}).`,
          "earshot stop ends it.",
        )
      }
      await cli.show({ pid: hub.pid, url: hub.url, dir: hub.dir, version: hub.version }, viewInfo)
      printStderr(`The hub stopped, because ${await stopped}.`)
      process.exit(0)
    },
  )

  setAction(earshot.command("stop").description("stop the hub; mail is kept"), async (cli) =>
    cli.show({ stopped: await stopHub(cli) }, ({ stopped }) =>
      stopped ? `The hub ${cli.finder.location ? "has stopped" : "is stopping"}.` : "No hub was running.",
    ),
  )
}

function viewInfo({ pid, url, dir, version }: Info): string {
  return [`earshot ${version} at ${url} (process ${pid})`, ...(dir ? [`State: ${printable(dir)}`] : [])].join("\n")
}
