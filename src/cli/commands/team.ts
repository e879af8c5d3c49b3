import type { Command } from "commander"
import type { Member } from "../../contract/member.js"
import { isoTime } from "../../core/clock.js"
import { errorCode } from "../../core/errors.js"
import { counted, listed, printable } from "../../core/text.js"
import { asDuration, collect, setAction, subcommand } from "../helpers/command.js"
import { describeCondition, describeReturn } from "../views/status.js"
import { addInitCommand } from "./init.js"
import { addInvitationCommands, addTokenCommands } from "./tokens.js"

export function addTeamCommands(earshot: Command): void {
  addInitCommand(earshot)

  const join = subcommand(earshot, "join <name>", "add a member, or change one")
    .option("--role <role>", "as in lead or tester")
    .option("--profile <text>", "what it does and knows")
    .option("--skills <words>", "what it can do, with commas")
    .option("--subjects <words>", "what it knows about, with commas")
    .option("--passes-to <names>", "to whom it may pass a post on (default: anyone)")
    .option("--group <group>", "a group to be in; may be repeated", collect)
    .option("--human", "it is a person: it sees all mail, and gets escalations")
  setAction<[string], { group?: string[]; human?: boolean }>(join, async (cli, [name], { group, ...options }) => {
    const input = { ...options, name, groups: group }
    // With `join tess --as tess` the newcomer can't speak yet, so the local user adds it.
    const member = await cli.call("join", input).catch((cause: unknown) => {
      if (!["unknown_name", "retired"].includes(errorCode(cause)) || !cli.isSpeaker(name) || input.human) throw cause
      return cli.withoutSpeaker().call("join", input)
    })
    await cli.show(member, viewMembership)
  })

  const rename = subcommand(earshot, "rename <name> <new>", "rename a member; its mail and history go with it")
  setAction<[string, string]>(rename, (cli, [name, to]) =>
    cli.callAndShow("rename", { name, to }, (member) => `${printable(name)} is now ${member.name}.`),
  )

  const retire = subcommand(earshot, "retire <name>", "retire a member; its history stays")
  setAction<[string]>(retire, (cli, [name]) => cli.callAndShow("retire", { name }, viewRetired))

  const pause = subcommand(earshot, "pause [name]", "keep mail, wake nobody and hold deadlines, for one agent or all")
  setAction<[string?]>(pause, (cli, [name]) =>
    cli.callAndShow("pause", { name }, ({ members }) => {
      const [who, argument] = name === undefined ? ["all agents", ""] : [listed(members), ` ${printable(name)}`]
      return `Paused: ${who}. Mail is kept and their deadlines wait until earshot resume${argument}.`
    }),
  )

  setAction<[string?]>(subcommand(earshot, "resume [name]", "end a pause"), (cli, [name]) =>
    cli.callAndShow("resume", { name }, ({ members }) =>
      members.length > 0
        ? `Resumed. Still paused: ${listed(members)}. earshot resume ${members.length === 1 ? members[0] : "NAME"} ends that.`
        : "Resumed. Nobody is paused.",
    ),
  )

  const rest = subcommand(earshot, "rest <name>", "send an agent to rest; its buffer gets its new work")
  rest.option("--end", "bring it back now")
  setAction<[string], { end?: boolean }>(rest, (cli, [name], { end }) =>
    cli.callAndShow("rest", { name, end }, (member) =>
      member.rest ? `${member.name} is resting: ${describeReturn(member)}.` : `${member.name} is not resting now.`,
    ),
  )

  const report = subcommand(earshot, "report", "say how you are doing, for the status")
    .option("--context <used>", "the share of your context window that is used, from 0 to 1")
    .option("--headroom <left>", "the share of your rate limit that is left, from 0 to 1")
    .option("--resets <duration>", "with --headroom: how soon that limit resets", asDuration)
    .option("--activity <text>", "what you are doing; empty clears it")
  setAction<[], { resets?: number }>(report, async (cli, _, { resets, ...options }) => {
    const resetsAt = resets === undefined ? undefined : isoTime(Date.now() + resets)
    const member = await cli.call("report", { ...options, resetsAt })
    await cli.show(member, () => `${member.name}: ${describeCondition(member) || "nothing is reported"}.`)
  })

  addInvitationCommands(earshot)
  addTokenCommands(earshot)
}

function viewMembership({ name, role, groups, human }: Member): string {
  const facts = [human && "a person", role && printable(role), groups.length > 0 && `in ${listed(groups)}`]
  const details = facts.filter(Boolean).join(", ")
  return `${name} is on the team${details && ` (${details})`}.`
}

function viewRetired({ name, unread }: Member): string {
  return `${name} has retired.${unread > 0 ? ` ${counted(unread, "unread message")} will wait in case it joins again.` : ""}`
}
