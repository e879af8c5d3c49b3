import type { Caller, Input, OperationName, Output } from "../../contract/operations.js"
import { parseDuration } from "../../core/duration.js"
import { EarshotError, errorMessage, type Failure, fromFailure, isRetryable } from "../../core/errors.js"
import { uniqueKey } from "../../core/ids.js"
import { withRetryAdvice } from "../../shared/local/retry-advice.js"
import type { HubConnection, RequestOptions } from "./hub-connection.js"

type Answer = { result: unknown } | Failure

interface QueuedCall {
  name: OperationName
  input: object
  key: string
  json: string
  resolve(result: unknown): void
  reject(cause: unknown): void
}

/** An idle coding client is woken, and a dialog answered, through these operations, so they never give up on a hub. */
const LISTENERS = new Set<OperationName>(["listen", "remoteListen", "awaitDialog"])
const RUN_SETUPS = new Set<string>(["createWorktree", "up"])
const MAX_BATCH_CALLS = 256
const MAX_BATCH_LENGTH = 256 * 1024

/**
 * Sends each call with an idempotency key, so that it can be retried safely. Calls made in one tick share a request,
 * and only one request is in flight at a time, so calls take effect in the order made. A blocking call gets a request
 * of its own.
 */
export class BatchingCaller implements Caller {
  private readonly queue: QueuedCall[] = []
  private isSending = false

  constructor(private readonly connection: HubConnection) {}

  async call<Name extends OperationName>(
    name: Name,
    input: Input<Name>,
    options: Pick<RequestOptions, "signal" | "isBestEffort"> = {},
  ) {
    if (options.isBestEffort) return (await this.sendAlone(name, () => input, options)) as Output<Name>
    const { wait } = input as { wait?: boolean | string | number }
    if (wait) return (await this.block(name, input, wait, options.signal)) as Output<Name>
    const key = uniqueKey()
    const json = encode(name, input, key)
    return new Promise<Output<Name>>((resolve, reject) => {
      this.queue.push({ name, input, key, json, resolve: resolve as QueuedCall["resolve"], reject })
      if (!this.isSending) void this.drain()
    })
  }

  private block(name: OperationName, input: object, wait: true | string | number, signal?: AbortSignal) {
    const blocksUntil = wait === true ? Number.POSITIVE_INFINITY : performance.now() + parseDuration(wait)
    // A retry waits only for the time that is left.
    const left = () => wait === true || Math.max(1, Math.ceil(blocksUntil - performance.now()))
    const options = { signal, blocksUntil, isBackground: LISTENERS.has(name), isSlow: RUN_SETUPS.has(name) }
    return this.sendAlone(name, () => ({ ...input, wait: left() }), options)
  }

  private sendAlone(name: OperationName, input: () => object, options: RequestOptions): Promise<unknown> {
    const key = uniqueKey()
    return this.connection.request(() => requestFor([encode(name, input(), key)]), onlyResult, options)
  }

  private async drain(): Promise<void> {
    this.isSending = true
    // Lets the calls of this tick gather.
    await Promise.resolve()
    while (this.queue.length > 0) await this.sendBatch(this.nextBatch())
    this.isSending = false
  }

  private nextBatch(): QueuedCall[] {
    let characters = 0
    const end = this.queue.findIndex(({ json }, index) => {
      characters += json.length
      return index === MAX_BATCH_CALLS || (index > 0 && characters > MAX_BATCH_LENGTH)
    })
    return this.queue.splice(0, end < 0 ? this.queue.length : end)
  }

  private async sendBatch(batch: QueuedCall[]): Promise<void> {
    let unsettled = batch
    const settle = (body: unknown) => {
      const answers = body as Answer[]
      const again = answers.find((answer): answer is Failure => "error" in answer && isForConnection(answer))
      unsettled = unsettled.filter((call, index) => {
        const answer = answers[index] as Answer
        if (!("error" in answer)) call.resolve(answer.result)
        else if (isForConnection(answer)) return true
        else call.reject(fromFailure(answer))
        return false
      })
      if (again) throw fromFailure(again)
    }
    let tries = 0
    const request = () => {
      const isRepeat = tries++ > 0
      return requestFor(unsettled.map(({ json }) => (isRepeat ? `{"repeat":true,${json.slice(1)}` : json)))
    }
    try {
      await this.connection.request(request, settle)
    } catch (cause) {
      for (const call of unsettled) call.reject(withRetryAdvice(cause, call, this.connection.options.via))
      // Each later batch would otherwise wait out the time limit in its turn.
      if (this.connection.isHubSilent) for (const call of this.queue.splice(0)) call.reject(cause)
    }
  }
}

/** Whether the connection should see this failure, to retry it or to fail over. */
function isForConnection({ error }: Failure): boolean {
  return isRetryable(error.code) || error.code === "database_newer"
}

function onlyResult(body: unknown): unknown {
  const [answer] = body as [Answer]
  if ("error" in answer) throw fromFailure(answer)
  return answer.result
}

function requestFor(calls: string[]) {
  return { method: "POST", path: "/v1/calls", body: `[${calls.join(",")}]` } as const
}

function encode(operation: OperationName, input: object, key: string): string {
  try {
    return JSON.stringify({ operation, input, key }, refuseLossyValues)
  } catch (cause) {
    throw new EarshotError("invalid_input", `the data can't be written as JSON: ${errorMessage(cause).split("\n")[0]}.`)
  }
}

// `JSON.stringify` would silently turn these values into null or {}.
function refuseLossyValues(field: string, value: unknown): unknown {
  const isLossy = value instanceof Map || value instanceof Set || (typeof value === "number" && !Number.isFinite(value))
  if (isLossy) throw new Error(`${field} is ${typeof value === "number" ? value : "a Map or a Set"}`)
  return value
}
