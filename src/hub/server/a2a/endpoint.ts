import { A2A_PROTOCOL_VERSION, A2A_VERSION_HEADER, AGENT_CARD_PATH, AgentCard, formatSSEEvent } from "@a2a-js/sdk"
import { A2A_ERROR_CODE, RequestMalformedError, toJsonRpcError, VersionNotSupportedError } from "@a2a-js/sdk/errors"
import { JsonRpcTransportHandler, ServerCallContext } from "@a2a-js/sdk/server"
import type { Member } from "../../../contract/member.js"
import type { Caller } from "../../../contract/operations.js"
import { EarshotError, httpStatusOf, toFailure, withHint } from "../../../core/errors.js"
import { asText, isRecord } from "../../../core/json.js"
import { nameKey } from "../../../core/names.js"
import { didYouMean } from "../../../core/suggest.js"
import { quoted } from "../../../core/text.js"
import { calledUrl, percentDecoded } from "../http/guards.js"
import { cardOf } from "./card.js"
import { MemberHandler } from "./handler.js"
import { keepAliveStream, resultOrTimeout } from "./keep-alive.js"

const ADDRESS_HINT = `A member is at /a2a/NAME/, with the last slash. Its card is at /a2a/NAME/${AGENT_CARD_PATH}.`
/** JSON-RPC's code for an error that the server defines. */
const REFUSED = -32000

type Id = string | number | null
interface Answer {
  jsonrpc: string
  id: Id
  error?: unknown
}

/** Answers anything under `/a2a`. An `EarshotError` in place of `body` stands for one that could not be read. */
export async function answerA2aRequest(request: Request, body: unknown, caller: Caller): Promise<Response> {
  const me = await caller.call("me", {})
  const url = calledUrl(request)
  const [, base, name = "", rest = ""] = /^(.*?\/a2a)\/([^/]+)(?:\/(.*))?$/.exec(url.pathname) ?? []
  const isForCard = ["GET", "HEAD"].includes(request.method) && (rest === "" || rest === AGENT_CARD_PATH)
  if (!base || !(isForCard || (request.method === "POST" && rest === "")))
    throw new EarshotError("not_found", `there is no ${request.method} ${quoted(url.pathname)}.`, ADDRESS_HINT)

  const member = await memberAt(caller, name)
  const card = cardOf(member, `${url.origin}${base}/${encodeURIComponent(member.name)}/`)
  if (!isForCard) return answerCall(request, body, new MemberHandler(caller, me.name, card, request.signal))
  // A retired member has no card, but its tasks can still be read.
  if (member.state === "retired") throw new EarshotError("retired", `${member.name} has retired.`)
  return Response.json(AgentCard.toJSON(card), { headers: { "cache-control": "private, no-cache" } })
}

async function memberAt(caller: Caller, segment: string): Promise<Member> {
  const name = percentDecoded(segment)
  const { members } = await caller.call("status", {})
  const member = members.find((one) => nameKey(one.name) === nameKey(name))
  if (member) return member
  const names = members.map((one) => one.name)
  throw new EarshotError("unknown_name", `no member is called ${quoted(name)}.${didYouMean(name, names)}`, ADDRESS_HINT)
}

async function answerCall(request: Request, body: unknown, handler: MemberHandler): Promise<Response> {
  const id = isRecord(body) && ["string", "number"].includes(typeof body.id) ? (body.id as Id) : null
  let status = 200
  const failed = (cause: unknown): Answer => {
    status = responseStatusOf(cause)
    return { jsonrpc: "2.0", id, error: rpcErrorOf(cause, cause === body) }
  }
  const json = (answer: Answer) =>
    Response.json(answer, { status, headers: [429, 503].includes(status) ? { "retry-after": "1" } : {} })

  const answering = run(request, body, handler).catch(failed)
  const answer = await resultOrTimeout(answering)
  if (!answer) {
    const late = (async function* () {
      yield JSON.stringify(await answering)
    })()
    return new Response(keepAliveStream(late, " "), { headers: { "content-type": "application/json" } })
  }
  if (!(Symbol.asyncIterator in answer)) return json(answer)

  // The first event is made before the stream opens, so that a refusal is an ordinary answer.
  const first = await answer.next().catch(failed)
  if ("jsonrpc" in first) return json(first)
  const events = (async function* () {
    try {
      yield formatSSEEvent(first.value)
      for await (const event of answer) yield formatSSEEvent(event)
    } catch (cause) {
      yield formatSSEEvent(failed(cause))
    }
  })()
  const headers = { "content-type": "text/event-stream", "cache-control": "no-cache", "x-accel-buffering": "no" }
  return new Response(keepAliveStream(events, ":\n\n"), { headers })
}

async function run(request: Request, body: unknown, handler: MemberHandler): Promise<Answer | AsyncGenerator<Answer>> {
  if (body instanceof EarshotError) throw body
  if (!isRecord(body)) throw new RequestMalformedError("the body must be one JSON-RPC request.")
  // No version means 0.3, but some clients of 1.0 give none. The methods of 0.3 have a slash, as in message/send.
  const requestedVersion =
    request.headers.get(A2A_VERSION_HEADER) || (asText(body.method).includes("/") ? "0.3" : A2A_PROTOCOL_VERSION)
  if (!`${requestedVersion}.`.startsWith(`${A2A_PROTOCOL_VERSION}.`))
    throw new VersionNotSupportedError(`this hub speaks A2A ${A2A_PROTOCOL_VERSION}, not ${quoted(requestedVersion)}.`)

  return handleJsonRpc(body, handler, new ServerCallContext({ requestedVersion }))
}

/**
 * The SDK reports two things as internal errors that are not: the hub's refusals, and params of the wrong shape. A
 * proxy of the handler catches the first, and detects the second by never being called.
 */
async function handleJsonRpc(body: Record<string, unknown>, handler: MemberHandler, context: ServerCallContext) {
  let wasHandlerCalled = false
  let refusal: EarshotError | undefined
  const rememberRefusal = (cause: unknown) => {
    if (cause instanceof EarshotError) refusal = cause
    throw cause
  }
  const spy = new Proxy(handler, {
    get: (target, method) => (params: unknown) => {
      wasHandlerCalled = true
      const result = Reflect.get(target, method).call(target, params)
      return result instanceof Promise ? result.catch(rememberRefusal) : result
    },
  })
  const answer = await new JsonRpcTransportHandler(spy).handle(body, context)
  if (refusal) throw refusal
  const errorCode = "error" in answer && isRecord(answer.error) ? answer.error.code : undefined
  if (!wasHandlerCalled && errorCode === A2A_ERROR_CODE.INTERNAL_ERROR)
    throw new RequestMalformedError(`the params don't have the shape that ${body.method} takes.`)
  return answer
}

function isBadInput(cause: EarshotError): boolean {
  return ["invalid_input", "too_large", "key_reused"].includes(cause.code)
}

function responseStatusOf(cause: unknown): number {
  return cause instanceof EarshotError && !isBadInput(cause) ? httpStatusOf(toFailure(cause)) : 200
}

function rpcErrorOf(cause: unknown, isBodyError: boolean): object {
  if (!(cause instanceof EarshotError)) return toJsonRpcError(cause)
  const message =
    cause.code === "key_reused"
      ? "this messageId was used for another message. Give each message an id of its own."
      : withHint(cause)
  const ifBadInput = isBodyError && cause.code !== "too_large" ? "PARSE_ERROR" : "INVALID_PARAMS"
  const info = {
    "@type": "type.googleapis.com/google.rpc.ErrorInfo",
    reason: cause.code.toUpperCase(),
    domain: "earshot",
  }
  return { code: isBadInput(cause) ? A2A_ERROR_CODE[ifBadInput] : REFUSED, message, data: [info] }
}
