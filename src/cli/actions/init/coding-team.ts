import type { Environment } from "../../../core/environment.js"
import { EarshotError } from "../../../core/errors.js"
import { listed, printable } from "../../../core/text.js"
import { findOnPath } from "../../../core/user-paths.js"
import type { Adapter } from "../../../shared/clients/adapter.js"
import { ADAPTERS } from "../../../shared/clients/registry.js"
import { whyNotInstalled } from "../../../shared/clients/setup/client-program.js"
import { SETUPS } from "../../../shared/clients/setup/registry.js"
import { repositoryOfTeam } from "../../../shared/local/location.js"
import { table } from "../../views/table.js"
import { guessRecipe, type Recipe } from "./recipe.js"
import { type Start, template } from "./settings-template.js"

interface Seat {
  name: string
  role: "lead" | "worker" | "reviewer"
  client: Adapter
}

const WORKERS = ["ada", "ben", "cleo"]
const WORKER_COMMANDS = ["mkdir", "git add", "git mv", "git rm", "git commit", "git merge"]

const asksBeforeCommands = ({ name }: Adapter) => SETUPS[name].asksBeforeCommands

/** The settings of `init --team`, for this repository and the clients that are installed. */
export async function codingTeam(root: string, env: Environment): Promise<Start> {
  if (!repositoryOfTeam(root) || !findOnPath("git", env)) {
    const message = `each worker gets a git worktree, and ${findOnPath("git", env) ? `${root} is not a git repository` : "git is not on your PATH"}.`
    throw new EarshotError("conflict", message, "Run this in a repository that has a first commit.")
  }
  const [seats, recipe] = [await fillSeats(env), guessRecipe(root, env)]
  const rows = seats.map(({ name, role, client }) => [
    `  ${name}`,
    role,
    `${client.title}${role === "worker" ? ", in a worktree of its own" : ""}`,
  ])
  const members = [
    "# earshot up starts these in tmux. A client's args let it do that much without asking you.",
    "members:",
    ...seats.flatMap((seat) => memberLines(seat, recipe)),
  ]
  const asking = seats.find(({ role, client }) => role === "worker" && asksBeforeCommands(client))
  return {
    settings: template([...members, "", ...recipeLines(recipe)].join("\n")),
    summary: [
      "",
      ...table(rows),
      "",
      ...describeRecipe(recipe),
      ...(asking ? [`${asking.client.title} will ask you before it commits or runs tests.`] : []),
      "Next, run earshot trust, and then earshot up.",
    ],
  }
}

/** Workers take turns at the clients that can commit unasked. The reviewer is a second opinion where possible. */
async function fillSeats(env: Environment): Promise<Seat[]> {
  const all = Object.values(ADAPTERS)
  const whyMissing = await Promise.all(all.map(({ name }) => whyNotInstalled(name, env)))
  const installed = all.filter((_, index) => !whyMissing[index])
  const unattended = installed.filter((client) => !asksBeforeCommands(client))
  const [first] = [...unattended, ...installed]
  if (!first) {
    const hint = `Install ${listed(
      all.map(({ title }) => title),
      "or",
      all.length,
    )}.`
    throw new EarshotError("not_installed", "no coding client is on your PATH, so there is no team to write.", hint)
  }
  const client = (index: number) => unattended[index % unattended.length] ?? first
  const second = installed.find(asksBeforeCommands) ?? unattended.at(-1) ?? first
  return [
    { name: "lena", role: "lead", client: first },
    ...WORKERS.map((name, index): Seat => ({ name, role: "worker", client: client(index) })),
    { name: "rui", role: "reviewer", client: second },
  ]
}

function memberLines({ name, role, client }: Seat, { check }: Recipe): string[] {
  const isWorker = role === "worker"
  const args = (isWorker && SETUPS[client.name].workerArgs?.([...WORKER_COMMANDS, ...(check ? [check] : [])])) || []
  const run = [`client: ${client.name}`, ...(isWorker ? ["worktree: true", `branch: earshot/${name}`] : [])]
  if (args.length === 0) return [`  ${name}: { role: ${role}, run: { ${run.join(", ")} } }`]
  const fields = [...run, `args: ${inYaml(args)}`]
  return [`  ${name}:`, `    role: ${role}`, "    run:", ...fields.map((field) => `      ${field}`)]
}

function recipeLines({ copy, setup, check }: Recipe): string[] {
  const steps = [
    ["copy", copy.length > 0 ? inYaml(copy) : undefined, "[.env]", "ignored files that a new worktree needs"],
    ["setup", setup, "npm ci", "runs in a new worktree, before its agent starts"],
    ["check", check, "npm test", "must pass before a task counts as done"],
  ]
  const rows = steps.map(([name, value, example, why]) => [
    value ? `  ${name}: ${value}` : `  # ${name}: ${example}`,
    `# ${why}`,
  ])
  return ["worktrees:", ...table(rows)]
}

function describeRecipe({ copy, setup, check }: Recipe): string[] {
  const steps = [copy.length > 0 && `gets a copy of ${printable(listed(copy))}`, setup && `runs ${setup}`]
  const preparation = steps.filter(Boolean).join(", and ")
  return [
    ...(preparation ? [`A new worktree ${preparation}.`] : []),
    check
      ? `A task is done only once ${check} passes.`
      : "No test command was found. Give yours as worktrees.check, and a task is done only once it passes.",
  ]
}

function inYaml(words: readonly string[]): string {
  return `[${words.map((word) => (/^(--|\.)?[a-z][\w.-]*$/i.test(word) ? word : JSON.stringify(word))).join(", ")}]`
}
