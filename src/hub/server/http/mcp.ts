import type { ServerResponse } from "node:http"
import { createMcpHandler, ProtocolErrorCode } from "@modelcontextprotocol/server"
import type { Caller } from "../../../contract/operations.js"
import { EarshotError, httpStatusOf, toFailure, withHint } from "../../../core/errors.js"
import { isRecord } from "../../../core/json.js"
import type { LeasedMessages } from "../../../shared/local/leased-messages.js"
import { mcpServer } from "../../../shared/mcp/server.js"
import { withReportSnapshots } from "../../../shared/mcp/tools.js"

/** The tool calls under way, by token and request id. A client cancels one in a separate request. */
const running = new Map<string, Set<AbortController>>()

/**
 * Serves MCP statelessly, so that a restart of the hub costs a client nothing. An `EarshotError` in place of `body` stands
 * for one that could not be read.
 */
export async function answerMcpRequest(
  request: Request,
  body: unknown,
  caller: Caller,
  outgoing?: ServerResponse,
): Promise<Response> {
  if (body instanceof EarshotError) return refuseBody(body)
  const { id, method, params } = isRecord(body) ? body : ({} as Record<string, unknown>)
  const keyOf = (requestId: unknown) => JSON.stringify([request.headers.get("authorization"), requestId])
  if (method === "notifications/cancelled" && isRecord(params))
    for (const call of running.get(keyOf(params.requestId)) ?? []) call.abort()

  const cancelled = new AbortController()
  if (method === "tools/call" && outgoing) {
    const calls = running.get(keyOf(id)) ?? new Set()
    running.set(keyOf(id), calls.add(cancelled))
    outgoing.once("close", () => calls.delete(cancelled) && calls.size === 0 && running.delete(keyOf(id)))
  }
  const confirmWhenWritten = (_: unknown, leased: LeasedMessages) => {
    const wasDelivered = () => outgoing?.writableFinished && !cancelled.signal.aborted
    const settle = () => void (wasDelivered() ? leased.confirm().catch(() => {}) : leased.release())
    if (outgoing && !outgoing.closed) outgoing.once("close", settle)
    else settle()
  }
  const isHandshake = method === "initialize" || method === "server/discover"
  const handler = createMcpHandler(async () =>
    mcpServer({
      callerFor: async () => withReportSnapshots(caller),
      confirmWhenWritten,
      cancelled: cancelled.signal,
      instructions: isHandshake ? (await caller.call("instructions", {})).instructions : null,
    }),
  )
  return handler.fetch(request, { parsedBody: body })
}

function refuseBody(cause: EarshotError): Response {
  if (cause.code !== "invalid_input" && cause.code !== "too_large") throw cause
  const code = cause.code === "too_large" ? ProtocolErrorCode.InvalidRequest : ProtocolErrorCode.ParseError
  const answer = { jsonrpc: "2.0", id: null, error: { code, message: withHint(cause) } }
  return Response.json(answer, { status: httpStatusOf(toFailure(cause)) })
}
