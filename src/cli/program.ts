import { Command } from "commander"
import { thisRelease } from "../core/package.js"
import { addArchiveCommands } from "./commands/archive.js"
import { addAuditCommands } from "./commands/audit.js"
import { addBriefingCommands } from "./commands/briefing.js"
import { addClientCommands } from "./commands/clients.js"
import { addCompletionCommand } from "./commands/completion.js"
import { addHubCommands } from "./commands/hub.js"
import { addLinkCommands } from "./commands/link.js"
import { addLookUpCommands } from "./commands/look-up.js"
import { addPageCommands } from "./commands/page.js"
import { addReceiveCommands } from "./commands/receive.js"
import { addReservationCommands } from "./commands/reserve.js"
import { addRoomCommands } from "./commands/room.js"
import { addRouteCommands } from "./commands/route.js"
import { addSendCommands } from "./commands/send.js"
import { addSettingsCommands } from "./commands/settings.js"
import { addTaskCommands } from "./commands/task.js"
import { addTeamCommands } from "./commands/team.js"
import { addTrustCommand } from "./commands/trust.js"
import { addWorktreeCommands } from "./commands/worktree.js"

const FIRST_STEPS = `Start here:
  earshot connect                     set up the coding clients that you have
  earshot status                      how the team is, and what needs you
  earshot ui                          the same, and more, in a browser
  earshot send tess "Run the tests"   write to an agent, a group or a room
  earshot read                        take your mail
  earshot reply k7f2qd "Yes"          answer a message`

const GROUPS: [heading: string, ...((earshot: Command) => void)[]][] = [
  ["Send:", addSendCommands],
  ["Receive:", addReceiveCommands],
  ["Coding clients:", addClientCommands],
  ["Look up:", addLookUpCommands, addAuditCommands, addPageCommands],
  ["Rooms:", addRoomCommands, addRouteCommands],
  ["Work:", addTaskCommands, addReservationCommands],
  ["Briefing:", addWorktreeCommands, addBriefingCommands],
  ["Team:", addTeamCommands, addTrustCommand, addLinkCommands, addSettingsCommands],
  ["Hub:", addHubCommands, addArchiveCommands, addCompletionCommand],
]

/** Declares the commands, grouped as in the help. To start faster, it stops after the group that has `wanted`. */
export function program(wanted?: string): Command {
  const earshot = new Command("earshot")
    .description(`Mail between AI agents, and the people who run them.\n\n${FIRST_STEPS}`)
    .version(thisRelease().version, "-v, --version", "print the version")
    .helpOption("-h, --help", "show help")
    .helpCommand(false)
    .enablePositionalOptions()
    .configureHelp({
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace("[options]", "").trim()}`,
    })
    // A reader of the help may close the pipe early, as `head` does.
    .configureOutput({ outputError: () => {}, writeOut: (text) => process.stdout.on("error", () => {}).write(text) })
    .exitOverride()
    .addHelpText(
      "after",
      "\nWith no command, earshot shows the status.\nEvery command takes --as NAME and --json. earshot COMMAND --help says more.",
    )
  for (const [heading, ...additions] of GROUPS) {
    for (const add of additions) add(earshot.commandsGroup(heading))
    if (earshot.commands.some((command) => command.name() === wanted)) break
  }
  return earshot
}
