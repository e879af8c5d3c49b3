import type { Input } from "../../contract/operations.js"

type Body = Input<"send">

/**
 * Everything that a message can have besides its recipients and its text.
 *
 * @example
 * const options: SendOptions = { kind: "request", priority: "high", ref: "commit:HEAD", deadline: "10m" }
 * await me.send("tess", "Please test this commit.", options)
 */
export interface SendOptions {
  /** What sort of message it is, such as `request` or `heads_up`. The kind decides whether it wakes anyone. */
  kind?: Body["kind"]
  /** `low`, `normal`, `high` or `urgent`. */
  priority?: Body["priority"]
  /** One line that says what the message is about. */
  subject?: Body["subject"]
  /** Any JSON. A value that JSON would change, such as a `Map` or `NaN`, is refused. */
  data?: unknown
  /** Points to a file, url, commit, task or message, as in `"file:src/cart.ts"`. A file is sent as it is now. */
  ref?: Body["ref"]
  /** The content of the file that `ref` names, if the SDK is not to read that file itself. */
  snapshot?: Body["snapshot"]
  /** Text to file in the dropbox. That file becomes the `ref`, and the default kind is then `ingest`. */
  report?: string
  /** Markdown to show, where the text is spoken. */
  display?: Body["display"]
  /** Labels for rules to match, and for filtering the audit log. */
  tags?: Body["tags"]
  /** When the answer is due: a duration such as `"30m"`, or an ISO 8601 time. */
  deadline?: Body["deadline"]
  /** Whether the message needs an answer. By default its kind decides. */
  requiresResponse?: Body["requiresResponse"]
  /** The id of the message that this one replies to. */
  replyTo?: Body["replyTo"]
  /** The id of an earlier message of yours, which is withdrawn. */
  replaces?: Body["replaces"]
  /** Answers for the recipient to choose from. */
  options?: Body["options"]
  /** The option that you would choose, or its position where that is unambiguous. */
  recommend?: Body["recommend"]
  /** In a reply: the exact text of the option that you choose. The reply's text is then a note that goes with it. */
  choice?: Body["choice"]
  /** Makes the send safe to repeat, even from another process: the same key sends only once. */
  key?: Body["key"]
}

/**
 * The options of `Client.ask`.
 *
 * @example
 * const options: AskOptions = { options: ["Ship now", "Wait a day"], timeout: "1h" }
 * const answer = await me.ask("human", "Two tests fail. What shall we do?", options)
 */
export interface AskOptions extends SendOptions {
  /** Fails with `wait_over` after this long: a duration such as `"30s"`, or milliseconds. The request stays open. */
  timeout?: string | number
  /** Aborting it ends the wait. The request stays open. */
  signal?: AbortSignal
}
