import type { Command } from "commander"
import { setAction } from "../helpers/command.js"

// These load a good deal, and are seldom run.
const implementation = () => import("../actions/client-setup.js")

export function addClientCommands(earshot: Command): void {
  const connect = earshot
    .command("connect")
    .description("set up Claude Code, Codex, Gemini CLI and OpenCode for this team")
  const disconnect = earshot.command("disconnect").description("take out what connect put in")
  for (const command of [connect, disconnect]) {
    command
      .argument("[client]", "claude, codex, gemini or opencode (default: all that are there)")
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

  // Only for the help. A hook is run before any of this is set up.
  const hook = earshot.command("hook").description("what a connected client runs at each event").argument("<client>")
  setAction(hook, async () => {})
}
