import type { Command } from "commander"
import { counted, printable } from "../../core/text.js"
import type { InviteOptions } from "../actions/guest.js"
import { asDuration, collect, setAction } from "../helpers/command.js"
import { viewTokens } from "../views/tokens.js"

// It loads a good deal, and is seldom run.
const joining = () => import("../actions/guest.js")

export function addInvitationCommands(earshot: Command): void {
  const invite = earshot
    .command("invite")
    .description("print a string with which an agent elsewhere joins, once")
    .argument("<name>")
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
    (await joining()).invite(cli, name, options),
  )

  const accept = earshot
    .command("accept")
    .description("join another machine's team from this folder")
    .argument("<invitation>", "or - for standard input")
    .option("--profile <text>", "what you do and know")
    .option("--url <address>", "reach the hub here, as through a tunnel")
    .option("--force", "even if this folder has a team already")
  setAction<[string], { profile?: string; url?: string; force?: boolean }>(accept, async (cli, [invitation], options) =>
    (await joining()).accept(cli, invitation, options),
  )

  const leave = earshot
    .command("leave")
    .description("undo accept: give up the token, and disconnect the clients")
    .option("--force", "even if the hub can't be told")
  setAction<[], { force?: boolean }>(leave, async (cli, _, options) => (await joining()).leave(cli, options))
}

export function addTokenCommands(earshot: Command): void {
  const token = earshot.command("token").description("manage members' tokens").usage("create|list|rotate|revoke")
  const asVariables = (made: { url: string; token: string }) => `EARSHOT_URL=${made.url}\nEARSHOT_TOKEN=${made.token}`

  const create = token.command("create").description("make a token that speaks as this member").argument("<name>")
  withLimits(create).option("--expires <duration>", "how long it works (default: until it is revoked)", asDuration)
  setAction<[string], { to?: string; kinds?: string; expires?: number }>(
    create,
    async (cli, [name], { to, kinds, expires }) =>
      cli.show(await cli.call("createToken", { name, to, kinds, expires }), asVariables),
  )

  const list = token.command("list").description("tokens, open invitations and signed-in browsers").argument("[name]")
  setAction<[string?]>(list, async (cli, [name]) => cli.show(await cli.call("tokens", { name }), viewTokens))

  const rotate = token
    .command("rotate")
    .description("replace a token with a new one that has the same limits")
    .argument("<name>")
    .option("--id <id>", "which, if it has several")
    .option("--grace <duration>", "let the old one work this much longer", asDuration)
  setAction<[string], { id?: string; grace?: number }>(rotate, async (cli, [name], { id, grace }) =>
    cli.show(await cli.call("rotateToken", { name, id, grace }), asVariables),
  )

  const revoke = token
    .command("revoke")
    .description("revoke every token and invitation of this member")
    .argument("<name>")
    .option("--id <id>", "only this one")
  setAction<[string], { id?: string }>(revoke, async (cli, [name], { id }) =>
    cli.show(await cli.call("revokeToken", { name, id }), ({ revoked }) =>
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
