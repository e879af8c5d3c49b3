import type { Command } from "commander"
import { listed, printable } from "../../core/text.js"
import { setAction, subcommand } from "../helpers/command.js"
import { viewChoice, viewDigest, viewExplanation } from "../views/routing.js"
import { addRouteEvalCommand } from "./route-eval.js"

function withBid(command: Command): Command {
  return command
    .option("--confidence <share>", "how sure you are, from 0 to 1 (default: 0.9)")
    .option("--scope <text>", "the part that you would answer")
}

export function addRouteCommands(earshot: Command): void {
  const route = subcommand(earshot, "route", "who answers a post, and why: explain, override, defer, digest and more")
  route.usage("<command>")

  const explain = subcommand(route, "explain <id>", "the scores, the evidence and the claims behind a choice")
  setAction<[string]>(explain, (cli, [id]) => cli.callAndShow("explainRoute", { id }, viewExplanation))

  const override = route
    .command("override <id> <names>")
    .description("choose who answers, one or several with commas; the router learns from it")
  setAction<[string, string]>(override, (cli, [id, to]) => cli.callAndShow("overrideRoute", { id, to }, viewChoice))

  const claim = withBid(subcommand(route, "claim <id>", "say that you will answer it"))
  setAction<[string]>(claim, (cli, [id], bid) => cli.callAndShow("claimRoute", { ...bid, id }, viewChoice))

  const defer = subcommand(route, "defer <id>", "say that another should")
  defer.option("--to <name>", "that colleague (default: the next best)")
  setAction<[string]>(defer, (cli, [id], bid) => cli.callAndShow("deferRoute", { ...bid, id }, viewChoice))

  const synthesize = withBid(subcommand(route, "synthesize <id>", "you draft, and another builds on it"))
  synthesize.option("--to <name>", "that colleague (default: the next best)")
  setAction<[string]>(synthesize, (cli, [id], bid) => cli.callAndShow("synthesizeRoute", { ...bid, id }, viewChoice))

  const digest = subcommand(route, "digest", "what the router has learned, and the profile updates that it suggests")
  setAction(digest, (cli) => cli.callAndShow("digest", {}, viewDigest))

  const accept = route
    .command("accept <name> [subjects...]")
    .description("add the suggested subjects, or these of them, to an agent's profile")
  setAction<[string, string[]]>(accept, (cli, [name, chosen]) =>
    cli.callAndShow("acceptSuggestion", { name, subjects: chosen.length > 0 ? chosen : undefined }, (member) =>
      printable(`${member.name}'s subjects are now ${listed(member.subjects, "and", 30)}.`),
    ),
  )

  addRouteEvalCommand(route)
}
