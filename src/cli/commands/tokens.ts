import type { Command } from "commander"
import { counted, printable } from "../../core/text.js"
import type { InviteOptions } from "../actions/invite.js"
import { asDuration, collect, setAction, subcommand } from "../helpers/command.js"
import { viewTokens } from "../views/tokens.js"

export function addInvitationCommands(earshot: Command): void {
  const invite = subcommand(earshot, "invite <name>", "print a string with which an agent elsewhere joins, once")
    .option("--role <role>", "as in lead or tester")
    .option("--profile <text>", "what it does and knows")
    .option("--skills <words>", "what it can do, with commas")
    .option("--subjects <words>", "what it knows about, with commas")
    .option("--group <group>", "a group to be in; may be repeated", collect)
    .option("--room <room>", "a room to be in; may be repeated", collect)
    .option("--human", "it is a person: it sees all mail, and manages the team")
  withLimits(invite)
    .option("--expires <duration>", "how long it can be accepted (default: 24h)", asDuration)
    .option("--url <address>", "where the other machine reaches this hub")
    .option("--replaces <id>", "a token that ends when this is accepted, and whose limits go on")
  setAction<[string], InviteOptions>(invite, async (cli, [name], options) =>
    (await import("../actions/invite.js")).invite(cli, name, options),
  )

  const accept = subcommand(earshot, "accept", "join another machine's team from this folder")
    .argument("<invitation>", "or - for standard input")
    .option("--profile <text>", "what you do and know")
    .option("--url <address>", "reach the hub here, as through a tunnel")
    .option("--force", "even if this folder has a team already")
  setAction<[string], { profile?: string; url?: string; force?: boolean }>(accept, async (cli, [invitation], options) =>
    (await import("../actions/guest.js")).accept(cli, invitation, options),
  )

  const leave = subcommand(earshot, "leave", "undo accept: give up the token, and disconnect the clients")
  leave.option("--force", "even if the hub can't be told")
  setAction<[], { force?: boolean }>(leave, async (cli, _, options) =>
    (await import("../actions/guest.js")).leave(cli, options),
  )
}

export function addTokenCommands(earshot: Command): void {
  const token = subcommand(earshot, "token", "manage members' tokens").usage("create|list|rotate|revoke")
  const asVariables = (made: { url: string; token: string }) => `EARSHOT_URL=${made.url}\nEARSHOT_TOKEN=${made.token}`

  const create = subcommand(token, "create <name>", "make a token that speaks as this member")
  withLimits(create).option("--expires <duration>", "how long it works (default: until it is revoked)", asDuration)
  setAction<[string]>(create, (cli, [name], options) =>
    cli.callAndShow("createToken", { ...options, name }, asVariables),
  )

  const list = subcommand(token, "list [name]", "tokens, open invitations and signed-in browsers")
  setAction<[string?]>(list, (cli, [name]) => cli.callAndShow("tokens", { name }, viewTokens))

  const rotate = subcommand(token, "rotate <name>", "replace a token with a new one that has the same limits")
    .option("--id <id>", "which, if it has several")
    .option("--grace <duration>", "let the old one work this much longer", asDuration)
  setAction<[string]>(rotate, (cli, [name], options) =>
    cli.callAndShow("rotateToken", { ...options, name }, asVariables),
  )

  const revoke = subcommand(token, "revoke <name>", "revoke every token and invitation of this member")
  revoke.option("--id <id>", "only this one")
  setAction<[string], { id?: string }>(revoke, (cli, [name], { id }) =>
    cli.callAndShow("revokeToken", { name, id }, ({ revoked }) =>
      revoked > 0 ? `Revoked ${counted(revoked, "token")} of ${printable(name)}.` : `${printable(name)} has no tokens.`,
    ),
  )
}

function withLimits(command: Command): Command {
  return command
    .option("--to <names>", "the only members, groups and rooms that it may write to", joinWithCommas)
    .option("--kinds <kinds>", "the only kinds of message that it may send", joinWithCommas)
}

function joinWithCommas(value: string, earlier?: string): string {
  return earlier === undefined ? value : `${earlier},${value}`
}
