import type { Command } from "commander"
import type { Input } from "../../contract/operations.js"
import { listed, printable } from "../../core/text.js"
import { setAction } from "../helpers/command.js"
import { viewChoice, viewDigest, viewExplanation } from "../views/routing.js"
import { addRouteEvalCommand } from "./route-eval.js"

type Bid = Pick<Input<"synthesizeRoute">, "confidence" | "scope" | "to">

function withBid(command: Command): Command {
  return command
    .option("--confidence <share>", "how sure you are, from 0 to 1 (default: 0.9)")
    .option("--scope <text>", "the part that you would answer")
}

export function addRouteCommands(earshot: Command): void {
  const route = earshot
    .command("route")
    .description("who answers a post, and why: explain, override, defer, digest and more")
    .usage("<command>")
  const subcommand = (name: string, description: string) => route.command(name).description(description)

  setAction<[string]>(
    subcommand("explain <id>", "the scores, the evidence and the claims behind a choice"),
    async (cli, [id]) => cli.show(await cli.call("explainRoute", { id }), viewExplanation),
  )
  setAction<[string, string]>(
    subcommand("override <id> <names>", "choose who answers, one or several with commas; the router learns from it"),
    async (cli, [id, to]) => cli.show(await cli.call("overrideRoute", { id, to }), viewChoice),
  )
  setAction<[string], Bid>(
    withBid(subcommand("claim <id>", "say that you will answer it")),
    async (cli, [id], { confidence, scope }) =>
      cli.show(await cli.call("claimRoute", { id, confidence, scope }), viewChoice),
  )
  setAction<[string], Bid>(
    subcommand("defer <id>", "say that another should").option(
      "--to <name>",
      "that colleague (default: the next best)",
    ),
    async (cli, [id], { to }) => cli.show(await cli.call("deferRoute", { id, to }), viewChoice),
  )
  setAction<[string], Bid>(
    withBid(subcommand("synthesize <id>", "you draft, and another builds on it")).option(
      "--to <name>",
      "that colleague (default: the next best)",
    ),
    async (cli, [id], { confidence, scope, to }) =>
      cli.show(await cli.call("synthesizeRoute", { id, confidence, scope, to }), viewChoice),
  )
  setAction(
    subcommand("digest", "what the router has learned, and the profile updates that it suggests"),
    async (cli) => cli.show(await cli.call("digest", {}), viewDigest),
  )
  setAction<[string, string[]]>(
    subcommand("accept <name> [subjects...]", "add the suggested subjects, or these of them, to an agent's profile"),
    async (cli, [name, chosen]) =>
      cli.show(
        await cli.call("acceptSuggestion", { name, subjects: chosen.length > 0 ? chosen : undefined }),
        (member) => printable(`${member.name}'s subjects are now ${listed(member.subjects, "and", 30)}.`),
      ),
  )
  addRouteEvalCommand(route)
}
