import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { CLIENT_NAMES, type ClientName } from "../../../contract/client-names.js"
import type { Member } from "../../../contract/member.js"
import type { Caller } from "../../../contract/operations.js"
import type { Worktree } from "../../../contract/worktree.js"
import { DAY, formatAge } from "../../../core/duration.js"
import { toFailure } from "../../../core/errors.js"
import { counted, listed } from "../../../core/text.js"
import { guestFileIn, hasJoined, readGuestFile } from "../../local/joined-folder.js"
import { SETTINGS_FILE, type TeamLocation } from "../../local/location.js"
import { describeProblem, fixFor, listRepositories, unlinkedNamesIn } from "../../local/repositories.js"
import { SettingsFile } from "../../local/settings-file.js"
import type { Adapter, Environment } from "../adapter.js"
import { hookLogPath } from "../hook-log.js"
import { outdatedVersion } from "./client-program.js"
import type { SetupContext } from "./client-setup.js"
import { type SetupRequest, setupsFor } from "./connect.js"
import type { Installation } from "./installation.js"
import { SETUPS } from "./registry.js"
import { isChange, type Plan } from "./settings-files.js"
import { Shims } from "./shims.js"

export interface Finding {
  check: "hub" | "settings" | "link" | "phone" | "client" | "hooks" | "trust" | "wake"
  client?: ClientName
  worktree?: string
  /** A note is worth knowing, but doesn't make `doctor` fail. */
  result: "ok" | "note" | "fault"
  detail: string
  fix?: string
}

export async function diagnose(request: Omit<SetupRequest, "dryRun">, hub: Caller): Promise<Finding[]> {
  const { location, env } = request
  const checkTeam = hasJoined(location) ? checkRemoteTeam : checkLocalTeam
  const { findings, members, wakes, worktrees } = await checkTeam(hub, location)
  findings.push(...recentHookError(hookLogPath(location.dir, env)))

  const other = new Shims(env).findOtherInstall()
  if (other) {
    const fix = "To have them run this one, run earshot connect."
    findings.push({ check: "hooks", result: "note", detail: `clients run the earshot in ${other}`, fix })
  }

  const setups = await setupsFor(request)
  const connected = setups.filter((one) => one.isConnected)
  const shown = setups.filter((one) => connected.includes(one) || !one.whyMissing || request.client)
  if (shown.length === 0) {
    const fix = "Install one and run earshot connect. Any other MCP client can run earshot mcp."
    findings.push({ check: "client", result: "note", detail: `none of ${listed(CLIENT_NAMES)} is on your PATH`, fix })
  }
  const versions = await Promise.all(
    shown.map((one) => one.isConnected && !one.whyMissing && checkVersion(one.adapter, env)),
  )
  for (const [index, { adapter, installations, isConnected, whyMissing }] of shown.entries()) {
    const client = adapter.name
    const tooOld = versions[index]
    if (tooOld) findings.push(tooOld)
    if (!isConnected) {
      // A user who has connected another client has probably left this one out on purpose.
      const result = connected.length > 0 ? "note" : "fault"
      findings.push({ check: "hooks", client, result, detail: "it is not connected", fix: connectFix(client) })
      continue
    }
    for (const installation of installations)
      for (const site of installation.sites.filter((site) => !isAnothers(site, worktrees)))
        for (const finding of await checkSite(installation, site, wakes, whyMissing))
          findings.push({ ...finding, client, worktree: site.worktree })
    for (const { name, whyNoWake } of members.filter((member) => wakes && member.client === client && member.whyNoWake))
      findings.push({
        check: "wake",
        result: "note",
        detail: `${name} is open, but can't be woken: ${whyNoWake}`,
        client,
      })
  }
  return findings
}

/** earshot sets up a worktree that it makes only for the client that it starts there. */
function isAnothers({ client, worktree }: SetupContext, worktrees: readonly Worktree[]): boolean {
  return worktrees.some(({ path, program }) => path === worktree && program?.client && program.client !== client)
}

async function checkVersion({ name: client, title }: Adapter, env: Environment): Promise<Finding | null> {
  const version = await outdatedVersion(client, env)
  if (!version) return null
  const detail = `this is version ${version}, and earshot is known to work only with ${SETUPS[client].lowestVersion} or later`
  return {
    check: "client",
    client,
    result: "fault",
    detail,
    fix: `Update ${title} first, since no other fix may help until then.`,
  }
}

interface TeamCheck {
  findings: Finding[]
  members: Member[]
  worktrees: Worktree[]
  wakes: boolean
}

async function checkLocalTeam(hub: Caller, location: TeamLocation): Promise<TeamCheck> {
  const team: TeamCheck = { findings: [], members: [], worktrees: [], wakes: true }
  const path = join(location.root, SETTINGS_FILE)
  try {
    const settings = await new SettingsFile(path).read()
    team.wakes = settings.wake
    const detail = existsSync(path)
      ? `${SETTINGS_FILE} is valid`
      : `there is no ${SETTINGS_FILE}, so the defaults apply`
    team.findings.push({ check: "settings", result: "ok", detail })
    for (const sentence of unlinkedNamesIn(settings, location)) {
      const fix = "Correct the name, or link the repository with earshot link PATH."
      team.findings.push({ check: "settings", result: "fault", detail: sentence.slice(0, -1), fix })
    }
  } catch (cause) {
    team.findings.push(faultFrom("settings", cause, "Mend that line."))
  }
  try {
    team.members = (await hub.call("status", {})).members
    team.worktrees = (await hub.call("worktrees", {})).worktrees
    const detail = `it answers, and has ${counted(team.members.length, "member")}`
    team.findings.push({ check: "hub", result: "ok", detail })
  } catch (cause) {
    const fault = faultFrom("hub", cause, "Mend that, and run earshot doctor again.")
    const blocked: Finding = { check: "hub", result: "note", detail: "it can't start until the settings are mended" }
    team.findings.push(fault.detail === team.findings[0]?.detail ? blocked : fault)
  }
  team.findings.push(...checkLinks(location))
  return team
}

function checkLinks(location: TeamLocation): Finding[] {
  const [, ...linked] = listRepositories(location)
  return linked.map((repository) => {
    const { name, root, problem } = repository
    if (problem) return { check: "link", result: "fault", detail: describeProblem(repository), fix: fixFor(repository) }
    if (!existsSync(join(root, SETTINGS_FILE))) return { check: "link", result: "ok", detail: `${name} is in ${root}` }
    return {
      check: "link",
      result: "note",
      detail: `${name} has an ${SETTINGS_FILE}, which is not read while it is linked`,
    }
  })
}

/** A guest has no settings of its own to check. */
async function checkRemoteTeam(hub: Caller, { dir }: TeamLocation): Promise<TeamCheck> {
  try {
    const me = await hub.call("me", {})
    const detail = `it answers at ${readGuestFile(guestFileIn(dir))?.url}, where this folder is ${me.name}`
    return { findings: [{ check: "hub", result: "ok", detail }], members: [me], worktrees: [], wakes: true }
  } catch (cause) {
    return { findings: [faultFrom("hub", cause, "Ask whoever runs it.")], members: [], worktrees: [], wakes: true }
  }
}

async function checkSite(
  installation: Installation,
  site: SetupContext,
  wakes: boolean,
  whyMissing: string | null,
): Promise<Finding[]> {
  const { adapter } = installation
  const findings = checkFiles(installation, site)
  if (whyMissing) {
    const fix = `Install it, or run earshot disconnect ${adapter.name}.`
    findings.push({ check: "client", result: "note", detail: whyMissing, fix })
  }
  for (const { check, problem, fix, isByChoice } of await installation.findProblems(site))
    findings.push({ check, result: isByChoice ? "note" : "fault", detail: problem, fix })
  if (!wakes) {
    const fix = "To have agents woken, take that out."
    findings.push({ check: "wake", result: "note", detail: `wake is off in ${SETTINGS_FILE}`, fix })
  }

  const allWell = {
    hooks: "the MCP server and the hooks are in place",
    trust: "nothing waits for your approval",
    wake: adapter.wakeRoute
      ? `by ${adapter.wakeRoute}`
      : "not offered by this client, which sees mail at its next turn",
  }
  return (["client", "hooks", "trust", "wake"] as const).flatMap((check) => {
    const found = findings.filter((finding) => finding.check === check)
    return found.length > 0 || check === "client" ? found : [{ check, result: "ok" as const, detail: allWell[check] }]
  })
}

function checkFiles(installation: Installation, site: SetupContext): Finding[] {
  const describe = ({ edit, before }: Plan) =>
    before === null ? `${edit.file} is missing` : `${edit.file} lacks earshot's entries, or has another install's`
  const fix = connectFix(installation.adapter.name)
  try {
    const plans = installation.planConnect([site]).filter((plan) => isChange(plan) && !("lines" in plan.edit))
    const missing = plans.length === 0 && installation.shims.findMissing()
    const details = missing ? [`${missing} is missing`] : plans.map(describe)
    return details.map((detail) => ({ check: "hooks", result: "fault", detail, fix }))
  } catch (cause) {
    const detail = faultFrom("hooks", cause, fix).detail.replace("was left as it is", "can't be used")
    return [{ check: "hooks", result: "fault", detail, fix: `Mend that. ${fix}` }]
  }
}

function connectFix(client: ClientName): string {
  return `Run earshot connect ${client}.`
}

function faultFrom(check: Finding["check"], cause: unknown, otherwise: string): Finding {
  const { message, hint } = toFailure(cause).error
  return { check, result: "fault", detail: message.replace(/\.$/, ""), fix: hint ?? otherwise }
}

function recentHookError(log: string): Finding[] {
  const last = existsSync(log) ? readFileSync(log, "utf8").trimEnd().split("\n").at(-1) : undefined
  const [, time = "", client, why] = /^(\S+) (.*?): (.*?)\.?$/.exec(last ?? "") ?? []
  if (!(Date.now() - Date.parse(time) < DAY)) return []
  const detail = `a hook of ${client}'s could do nothing ${formatAge(time, Date.now())}: ${why}`
  return [{ check: "hooks", result: "note", detail, fix: `If that goes on, see ${log}.` }]
}
