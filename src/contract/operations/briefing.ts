import * as z from "zod"
import { EarshotError } from "../../core/errors.js"
import { CLIENT_NAMES } from "../client-names.js"
import { duties } from "../duties.js"
import { fields, flag, id, key, label, newName, nonBlankText, text, wait } from "../fields.js"
import { role } from "../member.js"
import { receipt } from "../message.js"
import type { Operations } from "../operation.js"
import { commandLine } from "../settings/briefing.js"
import { removedWorktree, worktree } from "../worktree.js"

export function localOnlyError(action: "create" | "remove"): EarshotError {
  const message = `a token may not ${action} a worktree, since that runs programs on the hub's machine.`
  return new EarshotError("forbidden", message, "Run earshot worktree there, or ask the human.")
}

export const briefingOperations = {
  say: {
    summary: "Reach the humans: the text is spoken, and the display is shown. It waits in their inboxes too.",
    route: "POST /v1/say",
    access: "member",
    guest: "open",
    creates: "message",
    input: fields({
      text: nonBlankText("the text is empty. Give a sentence to be spoken."),
      display: text.optional().describe("Markdown."),
      key,
    }),
    output: z.object({
      ...receipt.shape,
      listening: z.array(z.string()).describe("The humans who had `watch`, `wait` or the web page open."),
    }),
  },
  snapshot: {
    summary: "The file that a message refers to, as it was when the message was sent.",
    route: "GET /v1/messages/:id/snapshot",
    access: "member",
    guest: "hidesSnapshotFolder",
    page: true,
    input: fields({ id }),
    output: z.object({
      path: z.string().describe("As the sender gave it."),
      sha256: z.string(),
      size: z.int(),
      encoding: z.enum(["utf8", "base64"]).describe("`base64` for a file that is not UTF-8 text."),
      content: z.string(),
    }),
  },
  instructions: {
    summary: "What the caller's role tells it to do.",
    route: "GET /v1/instructions",
    access: "member",
    guest: "open",
    input: fields({}),
    output: duties,
  },
  createWorktree: {
    summary: "Make a branch, a worktree and a member, and start its program with a prompt. No token may.",
    route: "POST /v1/worktrees",
    access: "member",
    guestRefusal: () => localOnlyError("create"),
    input: fields(
      {
        name: newName,
        prompt: nonBlankText("the prompt is empty. Say what it should do.").optional(),
        agent: label(100)
          .optional()
          .describe(`A client's name or title. The names are ${CLIENT_NAMES.join(", ")}.`),
        command: commandLine.optional().describe("A line for `sh`, or the name of one under `worktrees.commands`."),
        args: z
          .array(text.refine((arg) => !arg.includes("\0"), "an argument holds a NUL. Take it out."))
          .max(200)
          .optional()
          .describe("For the client. An agent may give only those of a trusted worker in the settings."),
        role: role.optional().describe("By default `worker` if a lead creates it, and otherwise `correspondent`."),
        branch: label(200)
          .optional()
          .describe(
            "A new branch, or one that exists, also only on a remote. By default a new one named after `name`.",
          ),
        base: label(300).optional().describe("A branch, tag or commit. By default what the caller has checked out."),
        env: z.record(z.string(), z.string()).optional().describe("The program's variables. By default the hub's."),
        wait: wait.optional().describe("How long to wait for the prompt to be delivered."),
        key,
      },
      { client: "agent" },
    ),
    output: worktree,
  },
  worktrees: {
    summary: "The worktrees that earshot has made.",
    route: "GET /v1/worktrees",
    access: "member",
    guest: "leadsWorktrees",
    input: fields({}),
    output: z.object({ worktrees: z.array(worktree) }),
  },
  worktree: {
    summary: "One worktree: its branch, its uncommitted files, its agent and its reports.",
    route: "GET /v1/worktrees/:name",
    access: "member",
    guest: "leadsWorktrees",
    input: fields({ name: text }),
    output: worktree,
  },
  removeWorktree: {
    summary: "Stop its program, remove it and retire its member. Reports and an unmerged branch stay. No token may.",
    route: "POST /v1/worktrees/:name/remove",
    access: "member",
    guestRefusal: () => localOnlyError("remove"),
    input: fields({ name: text, force: flag.optional().describe("Destroy uncommitted work too."), key }),
    output: removedWorktree,
  },
} satisfies Operations
