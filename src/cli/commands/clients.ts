import type { Command } from "commander"
import { CLIENT_NAMES } from "../../contract/client-names.js"
import { describeRestarted } from "../../contract/wording/restart.js"
import { listed, printable } from "../../core/text.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { asDuration, setAction } from "../helpers/command.js"

// Loaded on demand, since these commands are large and seldom run.
const implementation = () => import("../actions/client-setup.js")

export function addClientCommands(earshot: Command): void {
  const titles = Object.values(ADAPTERS).map(({ title }) => title)
  const connect = earshot.command("connect").description(`set up ${listed(titles, "and", Infinity)} for this team`)
  const disconnect = earshot.command("disconnect").description("take out what connect put in")
  for (const command of [connect, disconnect]) {
    command
      .argument("[client]", `${listed(CLIENT_NAMES, "or", Infinity)} (default: all that are there)`)
      .option("--dry-run", "show what would change")
    setAction<[string?], { dryRun?: boolean }>(command, async (cli, [client], { dryRun = false }) =>
      (await implementation()).setUp(cli, { client, dryRun, isConnecting: command === connect }),
    )
  }

  const doctor = earshot
    .command("doctor")
    .description("check the hub and each client, and say how to mend faults")
    .argument("[client]")
  setAction<[string?]>(doctor, async (cli, [client]) => (await implementation()).doctor(cli, client))

  const run = earshot
    .command("run")
    .description("start a client under a name of your choice, given with --as")
    .argument("<client>")
    .argument("[args...]", "for the client; put -- before any that earshot knows too")
    .allowUnknownOption()
  setAction<[string, string[]]>(run, async (cli, [client, args]) =>
    (await implementation()).runClient(cli, client, args),
  )

  const upAndDown = () => import("../actions/up-and-down.js")
  const up = earshot
    .command("up [names...]")
    .description("start the team's agents in tmux, or resume them")
    .option("--timeout <duration>", "how long to wait for them to be ready (default: 1m each)", asDuration)
  setAction<[string[]], { timeout?: number }>(up, async (cli, [names], { timeout }) =>
    (await upAndDown()).up(cli, names, timeout),
  )
  const down = earshot.command("down [names...]").description("stop the agents, and keep their mail, tasks and files")
  setAction<[string[]]>(down, async (cli, [names]) => (await upAndDown()).down(cli, names))

  const restart = earshot
    .command("restart <name>")
    .description("end an agent's client, and start it again in its conversation")
    .option("--timeout <duration>", "how long to wait for its window to open (default: 40s)", asDuration)
  setAction<[string], { timeout?: number }>(restart, async (cli, [name], { timeout }) => {
    const caller = await cli.withLocalContext()
    await cli.show(await caller.call("restart", { name, wait: timeout }), (member) =>
      printable(describeRestarted(member)),
    )
  })

  // Registered only for the help. launch.ts runs a hook without setting up any command.
  const hook = earshot.command("hook").description("what a connected client runs at each event").argument("<client>")
  setAction(hook, async () => {})
}
