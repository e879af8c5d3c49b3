import type { Command } from "commander"
import { KIND_NAMES } from "../../contract/kinds.js"
import type { Receipt } from "../../contract/message.js"
import type { Caller } from "../../contract/operations.js"
import { isDialogId } from "../../contract/wording/dialog.js"
import { EarshotError } from "../../core/errors.js"
import { isRecord, parseJson } from "../../core/json.js"
import { askAndTake } from "../../shared/local/leased-messages.js"
import type { OutgoingMessage } from "../../shared/local/local-context.js"
import { asDuration, collect, setAction, subcommand } from "../helpers/command.js"
import { readInputFile, sourceName, textFrom } from "../helpers/input-file.js"
import { Invocation } from "../helpers/invocation.js"
import { print, printStderr } from "../helpers/terminal.js"
import { mailViewFor } from "../views/mail.js"
import { viewMessage, viewWithdrawal } from "../views/message.js"
import { viewReceipt } from "../views/receipt.js"
import { viewChoice } from "../views/routing.js"

/** The options that are not passed on as they are. */
interface SendOptions {
  file?: string
  report?: string
  data?: string
  tag?: string[]
  option?: string[]
}

function withMessageOptions(command: Command, example: string): Command {
  return command
    .argument("[text]", "or - for standard input")
    .option("--file <path>", "read the text from a file, or from standard input for -")
    .option("--kind <kind>", KIND_NAMES.join(", "))
    .option("--priority <priority>", "low, normal, high or urgent")
    .option("--subject <text>", "a line that says what it is about")
    .option("--data <json>", "structured data")
    .option("--ref <type:value>", "point to a file, url, commit, task or message")
    .option("--report <path>", "copy a file, or standard input for -, into the dropbox, and point to it")
    .option("--tag <tag>", "a tag; may be repeated", collect)
    .option("--deadline <duration>", "when the answer is due, as in 10m")
    .option("--option <text>", "an answer to choose from; may be repeated", collect)
    .option("--recommend <option>", "the option that you would choose")
    .option("--replaces <id>", "withdraw this earlier message of yours")
    .option("--key <key>", "makes it safe to repeat: the same key sends once")
    .addHelpText(
      "after",
      `\nA shell eats backticks and $(…) in an argument. This form arrives byte for byte:\n\nearshot ${example} - <<'EOF'\nRun \`npm test\` in $(pwd) again.\nEOF`,
    )
}

export function addSendCommands(earshot: Command): void {
  const send = subcommand(earshot, "send", "send a message to members, a group, all, or a room")
    .usage("[options] <to> [text]")
    .argument("[to]", "one name, or several with commas")
  withMessageOptions(send, "send tess").option("--envelope <path>", "send a JSON body, as for POST /v1/messages")
  setAction<[string?, string?], SendOptions & { envelope?: string }>(send, async (cli, [to, text], options) => {
    const { envelope: path, ...fields } = options
    if (path === undefined && to === undefined)
      throw new EarshotError("usage", "say who it is for: earshot send TO TEXT.", "earshot status lists the members.")
    const given = await envelopeFrom(text, fields, { to })
    if (path === undefined) return sendAndShow(cli, given)
    const body = await readEnvelope(path)
    const as = cli.isNameInherited ? senderNamedIn(body) : undefined
    return sendAndShow(as === undefined ? cli : new Invocation({ as, json: cli.json }), { ...body, ...given })
  })

  const reply = subcommand(earshot, "reply <id>", "reply to a message, which answers it if it is a request")
  withMessageOptions(reply, "reply k7f2qd").option(
    "--choice <option>",
    "choose this option; the text is then a note",
    collect,
  )
  setAction<[string, string?], SendOptions & { choice?: string[] }>(reply, async (cli, [replyTo, text], options) => {
    const { choice: choices = [], ...fields } = options
    if (isDialogId(replyTo)) {
      const { answerDialog } = await import("../actions/answer-dialog.js")
      return answerDialog(cli, replyTo, await textFrom(text, options.file), choices)
    }
    if (choices.length > 1) throw new EarshotError("usage", "a reply to a message takes only one --choice.")
    return sendAndShow(cli, await envelopeFrom(text, fields, { replyTo, choice: choices[0] }))
  })

  const ask = subcommand(earshot, "ask <to>", "send a request, and wait for its answer")
  withMessageOptions(ask, "ask tess")
  ask.option("--timeout <duration>", "stop waiting after this; the request stays open", asDuration)
  setAction<[string, string?], SendOptions & { timeout?: number }>(ask, async (cli, [to, text], options) => {
    const { timeout, ...fields } = options
    const envelope = await envelopeFrom(text, fields, { to, requiresResponse: true })
    const { view } = await mailViewFor(cli)
    const { answer, leased } = await askAndTake(await callerFor(cli, envelope), envelope, {
      timeout,
      onSent: (receipt) => cli.json || printStderr(viewReceipt(receipt)),
    })
    await leased.confirmAfter(() => cli.show(answer, (one) => view([one])))
  })

  const withdraw = subcommand(earshot, "withdraw <id>", "take back a message; whoever has read it is told")
  setAction<[string]>(withdraw, (cli, [id]) => cli.callAndShow("withdraw", { id }, viewWithdrawal))
}

async function envelopeFrom(text: string | undefined, options: SendOptions, address: object): Promise<OutgoingMessage> {
  const { file, data, report, tag, option, ...fields } = options
  const envelope = {
    ...address,
    ...fields,
    text: await textFrom(text, file),
    // The hub parses the data, so that a refusal is in the audit log.
    dataJson: data,
    report: report === undefined ? undefined : await readInputFile(report),
    tags: tag,
    options: option,
  }
  return Object.fromEntries(Object.entries(envelope).filter(([, value]) => value !== undefined))
}

async function readEnvelope(path: string): Promise<Record<string, unknown>> {
  const body = parseJson(await readInputFile(path), sourceName(path))
  if (isRecord(body)) return body
  const message = `${sourceName(path)} must hold one JSON object, as in {"to": "tess", "text": "Hello"}.`
  throw new EarshotError("invalid_input", message)
}

function senderNamedIn(body: Record<string, unknown>): string | undefined {
  const [, name] =
    Object.entries(body).find(([field, value]) => /^(from|(from|source)[\s_-]?agent)$/i.test(field) && value) ?? []
  return typeof name === "string" ? name : undefined
}

async function callerFor(cli: Invocation, envelope: OutgoingMessage): Promise<Caller> {
  return Object.keys(envelope).some((field) => /^(ref|report)$/i.test(field)) ? cli.withLocalContext() : cli
}

async function sendAndShow(cli: Invocation, envelope: OutgoingMessage): Promise<void> {
  const receipt = await (await callerFor(cli, envelope)).call("send", envelope)
  await cli.show(receipt, viewReceipt)
  if (!cli.json) await showFollowUps(cli, receipt)
}

/** Shows what a person would ask for next: who gets a post that was a close call, and the hub's own answer. */
async function showFollowUps(cli: Invocation, { id, answer, routing }: Receipt): Promise<void> {
  if (routing?.final === false) await print(viewChoice(await cli.call("explainRoute", { id, wait: "30s" })))
  if (answer === undefined) return
  await print(viewMessage(await cli.call("show", { id: answer })))
  await cli.call("ack", { ids: [answer] })
}
