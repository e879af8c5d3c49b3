import type { Adapter } from "../adapter.js"
import { lastingArgs } from "./common/arguments.js"

// Each client's arguments for opening a conversation again. Claude Code and OpenCode get no prompt, since their own
// listeners wake them once they are ready.

type ResumeArgs = NonNullable<Adapter["resumeArgs"]>

const option = (name: string, value: string | null) => (value === null ? [] : [name, value])

export const resumeClaude: ResumeArgs = (given, { conversation }) => [
  ...lastingArgs(given, {
    flags:
      /^(-c|--(allow-.*-(switch|permissions)|ax-screen-reader|bare|brief|chrome|continue|dangerously-skip-permissions|disable-.*|exclude-.*|fork-session|ide|no-.*|restricted|safe-mode|strict-mcp-config|tmux|verbose))$/,
    lists: /^--(add-dir|(dis)?allowed(Tools|-tools)|betas|file|mcp-config|tools)$/,
    once: /^(-[cr]|--(continue|resume|fork-session|session-id|from-pr|teleport))$/,
  }),
  ...option("--resume", conversation),
]

export const resumeCodex: ResumeArgs = (given, { conversation, prompt }) => [
  ...(conversation === null ? [] : ["resume", conversation]),
  ...lastingArgs(given, {
    flags:
      /^--(all|approve-for-me|dangerously-.*|full-auto|include-.*|last|no-.*|oss|search|strict-config|worktree|yolo)$/,
    lists: /^(-i|--image)$/,
    once: /^(-i|--(image|all|last|include-non-interactive))$/,
  }),
  // In the daemon the old turn may still run, and a wake that came too late would break it off. The hub wakes it if idle.
  ...(prompt !== null && given.includes("--no-daemon") ? [prompt] : []),
]

export const resumeGemini: ResumeArgs = (given, { conversation, prompt }) => [
  ...lastingArgs(given, {
    flags: /^(-[dsy]|--(debug|sandbox|yolo|skip-trust|screen-reader|raw-output|accept-raw-output-risk|no-.*))$/,
    lists: /^(-e|--((admin-)?policy|allowed-.*|extensions|include-directories))$/,
    once: /^(-[ir]|--(prompt-interactive|resume|session-(file|id)))$/,
  }),
  ...option("--resume", conversation),
  ...option("--prompt-interactive", prompt),
]

export const resumeOpenCode: ResumeArgs = (given, { conversation }) => [
  ...lastingArgs(given, {
    flags: /^(-c|--(auto|(cloud-)?fork|continue|dangerously-skip-permissions|mdns|mini|no-.*|print-logs|pure|yolo))$/,
    lists: /^--cors$/,
    once: /^(-[cs]|--((cloud-)?fork|continue|prompt|session))$/,
    keepsOperands: true,
  }),
  ...option("--session", conversation),
]
