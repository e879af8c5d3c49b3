import type { Command } from "commander"
import type { Member } from "../../contract/member.js"
import type { Input } from "../../contract/operations.js"
import { isoTime } from "../../core/clock.js"
import { errorCode } from "../../core/errors.js"
import { counted, listed, printable } from "../../core/text.js"
import { asDuration, collect, setAction } from "../helpers/command.js"
import { describeCondition, describeReturn } from "../views/status.js"
import { addInitCommand } from "./init.js"
import { addInvitationCommands, addTokenCommands } from "./tokens.js"

interface JoinOptions {
  role?: string
  profile?: string
  skills?: string
  subjects?: string
  passesTo?: string
  group?: string[]
  human?: boolean
}

export function addTeamCommands(earshot: Command): void {
  addInitCommand(earshot)

  const join = earshot
    .command("join")
    .description("add a member, or change one")
    .argument("<name>")
    .option("--role <role>", "as in lead or tester")
    .option("--profile <text>", "what it does and knows")
    .option("--skills <words>", "what it can do, with commas")
    .option("--subjects <words>", "what it knows about, with commas")
    .option("--passes-to <names>", "to whom it may pass a post on (default: anyone)")
    .option("--group <group>", "a group to be in; may be repeated", collect)
    .option("--human", "it is a person: it sees all mail, and gets escalations")
  setAction<[string], JoinOptions>(
    join,
    async (cli, [name], { role, profile, skills, subjects, passesTo, group, human }) => {
      const input = { name, role, profile, skills, subjects, passesTo, groups: group, human }
      // `join tess --as tess`: a newcomer can't speak yet, so the local user adds it.
      const member = await cli.call("join", input).catch((cause: unknown) => {
        if (!["unknown_name", "retired"].includes(errorCode(cause)) || !cli.isSpeaker(name) || human) throw cause
        return cli.withoutSpeaker().call("join", input)
      })
      await cli.show(member, viewMembership)
    },
  )

  const rename = earshot
    .command("rename")
    .description("rename a member; its mail and history go with it")
    .argument("<name>")
    .argument("<new>")
  setAction<[string, string]>(rename, async (cli, [name, to]) =>
    cli.show(await cli.call("rename", { name, to }), (member) => `${printable(name)} is now ${member.name}.`),
  )

  const retire = earshot.command("retire").description("retire a member; its history stays").argument("<name>")
  setAction<[string]>(retire, async (cli, [name]) =>
    cli.show(
      await cli.call("retire", { name }),
      ({ name, unread }) =>
        `${name} has retired.${unread > 0 ? ` ${counted(unread, "unread message")} will wait in case it joins again.` : ""}`,
    ),
  )

  const pause = earshot
    .command("pause")
    .description("keep mail, wake nobody and hold deadlines, for one agent or all")
    .argument("[name]")
  setAction<[string?]>(pause, async (cli, [name]) =>
    cli.show(
      await cli.call("pause", { name }),
      ({ members }) =>
        `Paused: ${name === undefined ? "all agents" : listed(members)}. Mail is kept and their deadlines wait until earshot resume${name === undefined ? "" : ` ${printable(name)}`}.`,
    ),
  )

  setAction<[string?]>(earshot.command("resume").description("end a pause").argument("[name]"), async (cli, [name]) =>
    cli.show(await cli.call("resume", { name }), ({ members }) =>
      members.length > 0
        ? `Resumed. Still paused: ${listed(members)}. earshot resume ${members.length === 1 ? members[0] : "NAME"} ends that.`
        : "Resumed. Nobody is paused.",
    ),
  )

  const rest = earshot
    .command("rest")
    .description("send an agent to rest; its buffer gets its new work")
    .argument("<name>")
    .option("--end", "bring it back now")
  setAction<[string], { end?: boolean }>(rest, async (cli, [name], { end }) =>
    cli.show(await cli.call("rest", { name, end }), (member) =>
      member.rest ? `${member.name} is resting: ${describeReturn(member)}.` : `${member.name} is not resting now.`,
    ),
  )

  const report = earshot
    .command("report")
    .description("say how you are doing, for the status")
    .option("--context <used>", "the share of your context window that is used, from 0 to 1")
    .option("--headroom <left>", "the share of your rate limit that is left, from 0 to 1")
    .option("--resets <duration>", "with --headroom: how soon that limit resets", asDuration)
    .option("--activity <text>", "what you are doing; empty clears it")
  setAction<[], Pick<Input<"report">, "context" | "headroom" | "activity"> & { resets?: number }>(
    report,
    async (cli, _, { context, headroom, activity, resets }) =>
      cli.show(
        await cli.call("report", {
          context,
          headroom,
          activity,
          resetsAt: resets === undefined ? undefined : isoTime(Date.now() + resets),
        }),
        (member) => `${member.name}: ${describeCondition(member) || "nothing is reported"}.`,
      ),
  )

  addInvitationCommands(earshot)
  addTokenCommands(earshot)
}

function viewMembership({ name, role, groups, human }: Member): string {
  const facts = [human && "a person", role && printable(role), groups.length > 0 && `in ${listed(groups)}`].filter(
    Boolean,
  )
  return `${name} is on the team${facts.length > 0 ? ` (${facts.join(", ")})` : ""}.`
}
