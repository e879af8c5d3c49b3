import type { ClientName } from "../../contract/client-names.js"
import { DEFAULT_PROGRAM_LIMIT } from "../../contract/settings/briefing.js"
import type { RouterModel } from "../../contract/settings/routing.js"
import type { ClientRun, Run } from "../../contract/settings/run.js"
import type { Webhook } from "../../contract/settings/webhooks.js"
import type { Settings } from "../../contract/settings.js"
import { describeCarried } from "../../contract/wording/webhook.js"
import { nameKey } from "../../core/names.js"
import { listed, quoted, withCommas } from "../../core/text.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { type RecipeStep, recipeSteps, type Step } from "./recipes.js"

/** An entry of the settings that does nothing until a human trusts it. */
export interface GuardedEntry {
  /** Its place in the settings, such as `router.model`. */
  path: string
  value: unknown
  /** What trusting it allows, in words. The human decides by these, so they must leave out nothing that matters. */
  effect: string
  /** The environment variables that it needs. */
  variables?: string[]
}

export const REMOTE_DIALOGS: GuardedEntry = {
  path: "dialogs",
  value: "remote",
  effect:
    "lets every human of the team, and whoever gets hold of their token or signed-in browser, read what your coding clients ask permission for and allow it without being at the window, and so run commands as you",
}

/** Every entry of the settings that needs `earshot trust`. */
export function guardedEntries({ router, worktrees, members, webhooks, dialogs }: Settings): GuardedEntry[] {
  const commitGrant = commitGrantEntry({ members, worktrees })
  return [
    ...Object.entries(members).flatMap(([name, { run }]) => (run ? [runEntry(name, run)] : [])),
    ...Object.entries(members).flatMap(([name, { client }]) => (client ? [clientEntry(name, client, members)] : [])),
    ...Object.entries(webhooks).map(([name, webhook]) => webhookEntry(name, webhook)),
    ...(router.model ? [modelEntry(router.model)] : []),
    ...recipeSteps(worktrees).map(([name, step]) => recipeEntry(name, step)),
    ...Object.entries(worktrees.commands).map(([name, line]) => commandEntry(name, line)),
    ...(commitGrant ? [commitGrant] : []),
    ...(worktrees.limit > DEFAULT_PROGRAM_LIMIT ? [programLimitEntry(worktrees.limit)] : []),
    ...(dialogs === "remote" ? [REMOTE_DIALOGS] : []),
  ]
}

/** The value leaves out when the model is asked and its timeout, which may change without new trust. */
export function modelEntry({ api, url, name, key }: RouterModel): GuardedEntry {
  return {
    path: "router.model",
    value: { api, url, name, key },
    effect: `sends room posts and profiles to the model ${quoted(name)} at ${url}${withKey(key)}`,
    variables: defined(key),
  }
}

export function commandEntry(name: string, line: string): GuardedEntry {
  return {
    path: `worktrees.commands.${name}`,
    value: line,
    effect: `lets agents run ${JSON.stringify(line)} in a new worktree`,
  }
}

export function recipeEntry<Name extends Step>(
  name: Name,
  { path, value, repository }: RecipeStep<Name>,
): GuardedEntry {
  const worktree = repository === null ? "worktree" : `worktree of ${quoted(repository)}`
  const words = [value].flat().map((one) => JSON.stringify(one))
  const shown = listed(words, "and", Infinity)
  const risk = "It runs as you, outside any sandbox, and so does the code that it calls, which agents can edit"
  const effects = {
    copy: `copies ${shown} into each new ${worktree}, where its agent can read any secrets in them`,
    setup: `runs ${shown} in each new ${worktree}. ${risk}`,
    check: `runs ${shown} on each task that is finished in a ${worktree}. ${risk}`,
  }
  return { path, value, effect: effects[name] }
}

export function programLimitEntry(limit: number): GuardedEntry {
  return {
    path: "worktrees.limit",
    value: limit,
    effect: `lets agents have ${limit} programs running at once, not ${DEFAULT_PROGRAM_LIMIT}`,
  }
}

/** Whether it shares its arguments is in the value too, so that reordering the roster needs new trust. */
export function clientEntry(name: string, run: ClientRun, members: Settings["members"]): GuardedEntry {
  const { client, args, worktree, branch, repository } = run
  const sharesArgs = args.length > 0 && firstWorkerOf(client, members)?.name === name
  const effect = [
    `starts ${asCommand([client, ...args])} as ${name} at earshot up, in `,
    worktree ? "a worktree of its own" : "the main worktree",
    branch !== undefined && ` on the branch ${quoted(branch)}`,
    repository !== undefined && ` in the repository ${quoted(repository)}`,
    sharesArgs && `. The ${client} workers that a lead creates get these arguments too`,
  ]
  return {
    path: `members.${name}.run`,
    value: { ...run, sharesArgs },
    effect: effect.filter(Boolean).join(""),
  }
}

/** The worker whose arguments a lead's new workers of that client get. */
export function firstWorkerOf(client: ClientName, members: Settings["members"]) {
  const [name, member] =
    Object.entries(members).find(([, one]) => one.client?.client === client && isWorkerRole(one.role)) ?? []
  return name !== undefined && member?.client ? { name, run: member.client } : null
}

/** Unless the settings say, it is wanted by a sandboxed member with a worktree, and by a lead, who creates such. */
export function commitGrantEntry({ members, worktrees }: Pick<Settings, "members" | "worktrees">): GuardedEntry | null {
  const isWanted = Object.values(members).some(
    ({ client: run, role }) =>
      run && (nameKey(role ?? "") === "lead" || (run.worktree && ADAPTERS[run.client].allowCommits)),
  )
  if (!(worktrees.commits ?? isWanted)) return null
  const titles = Object.values(ADAPTERS).flatMap(({ title, allowCommits }) => (allowCommits ? [title] : []))
  return {
    path: "worktrees.commits",
    value: true,
    effect: `lets ${listed(titles)} commit in the worktrees that earshot makes, by opening its sandbox to part of .git: the worktree's index, the objects, and the folder of its branch, so it can move the other branches there too. Hooks and config stay read-only`,
  }
}

export function isWorkerRole(role: string | null | undefined): boolean {
  return nameKey(role ?? "") === "worker"
}

export function runEntry(name: string, run: Run): GuardedEntry {
  const variables = "key" in run ? defined(run.key) : "env" in run ? run.env.filter((one) => !one.includes("=")) : []
  return { path: `members.${name}.run`, value: run, effect: effectOf(name, run), variables }
}

function effectOf(name: string, run: Run): string {
  if (run.by === "a2a") return `sends ${name}'s mail to the A2A agent at ${run.url}${withKey(run.key)}`
  const budget = "budget" in run && run.budget ? `, for up to ${withCommas(run.budget)} tokens a day` : ""
  if (run.by === "model")
    return `sends ${name}'s mail to the model ${JSON.stringify(run.name)} at ${run.url}${withKey(run.key)}${budget}`
  const variables = run.env.map((one) => (one.includes("=") ? JSON.stringify(one) : `$${one}`))
  return [
    `runs ${run.by === "acp" ? "the coding agent " : ""}${asCommand(run.argv)} on ${name}'s mail`,
    run.cwd !== undefined && `, in ${JSON.stringify(run.cwd)}`,
    variables.length > 0 && `, with ${listed(variables, "and", variables.length)}`,
    run.by === "acp" && run.mode !== undefined && `, in its mode ${JSON.stringify(run.mode)}`,
    run.by === "acp" && run.allow.length > 0 && `, and lets it ${listed(run.allow, "and", 20)} without asking`,
    budget,
  ]
    .filter(Boolean)
    .join("")
}

export function webhookEntry(name: string, webhook: Webhook): GuardedEntry {
  const { url, variable, key, secret } = webhook
  const signed = secret === undefined ? "" : `, signed with $${secret}`
  return {
    path: `webhooks.${name}`,
    value: webhook,
    effect: `sends ${describeCarried(webhook)} to ${url ?? `the address in $${variable}`}${withKey(key)}${signed}`,
    variables: defined(variable, key, secret),
  }
}

function asCommand(argv: readonly string[]): string {
  return `\`${argv.map((word) => (/^[\w./:=@+,-]+$/.test(word) ? word : JSON.stringify(word))).join(" ")}\``
}

function withKey(key: string | undefined): string {
  return key === undefined ? "" : `, with the key in $${key}`
}

function defined(...variables: (string | undefined)[]): string[] {
  return variables.filter((name) => name !== undefined)
}
