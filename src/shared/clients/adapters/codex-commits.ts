import { join } from "node:path"
import { parse } from "smol-toml"
import { orNull } from "../../../core/errors.js"
import type { CommitPaths } from "../commit-paths.js"
import { dig, readJson, textOf } from "../loose-json.js"

// Codex's sandbox keeps git's folders read-only. `--add-dir` opens only whole folders, so the grant is a permission
// profile, which can close files in them again. A profile on the command line replaces the sandbox that the user's
// settings choose, so it is built on that one, and left out where that is read-only or off.

const PROFILE = "earshot-commits"
const WORKSPACE_MODE = "workspace-write"

export function withCommitProfile(given: readonly string[], paths: CommitPaths, codexHome: string, cwd: string) {
  const args = given.flatMap(
    (arg) => /^(--(?:sandbox|config|profile)(?==)|-[scp])=?(.+)$/s.exec(arg)?.slice(1) ?? [arg],
  )
  const valuesOf = (option: RegExp) => args.filter((_, index) => option.test(args[index - 1] ?? ""))
  const files = [
    "/etc/codex/config.toml",
    join(codexHome, "config.toml"),
    ...valuesOf(/^(-p|--profile)$/).map((name) => join(codexHome, `${name}.config.toml`)),
    join(cwd, ".codex", "config.toml"),
  ]
  const layers = [
    ...files.map((file) => readJson(file, parse)),
    ...valuesOf(/^(-c|--config)$/).map(parseOverride),
    ...valuesOf(/^(-s|--sandbox)$/).map((mode) => ({ sandbox_mode: mode })),
  ].reverse()

  const chosen = layers.flatMap(
    (layer) => textOf(dig(layer, "default_permissions") ?? dig(layer, "sandbox_mode")) ?? [],
  )
  const [base = WORKSPACE_MODE] = chosen
  if (/^:?(read-only|danger-full-access)$/.test(base) || args.some((arg) => /^--(yolo|dangerously-bypass-a)/.test(arg)))
    return [...given]

  // These older settings shape only the mode that has their name.
  const setting = (name: string) =>
    base === WORKSPACE_MODE ? layers.map((layer) => dig(layer, "sandbox_workspace_write", name)).find(isSet) : undefined
  const roots = [setting("writable_roots")].flat().filter((root) => typeof root === "string")
  const temporary = [setting("exclude_slash_tmp") && ":slash_tmp", setting("exclude_tmpdir_env_var") && ":tmpdir"]
  const rules = [
    ...[...new Set([...roots, ...paths.writable])].map((path) => `${JSON.stringify(path)}="write"`),
    ...[...temporary.filter(Boolean), ...paths.readOnly].map((path) => `${JSON.stringify(path)}="read"`),
  ]
  const profile = [
    `extends=${JSON.stringify(base === WORKSPACE_MODE ? ":workspace" : base)}`,
    `filesystem={${rules.join(",")}}`,
    ...(setting("network_access") === true ? ["network={enabled=true}"] : []),
  ]
  // With `--sandbox`, Codex would ignore the profile.
  const kept = args.filter((arg, index) => ![arg, args[index - 1]].some((one) => one === "-s" || one === "--sandbox"))
  const grant = ["-c", `default_permissions="${PROFILE}"`, "-c", `permissions.${PROFILE}={${profile.join(",")}}`]
  return kept.toSpliced(kept.includes("--") ? kept.indexOf("--") : kept.length, 0, ...grant)
}

/** Codex takes a value that is no TOML as a string. */
function parseOverride(override: string): unknown {
  const quotedValue = override.replace(/=(.*)/s, (_, value) => `=${JSON.stringify(value.trim())}`)
  return orNull(() => parse(override)) ?? orNull(() => parse(quotedValue))
}

function isSet(value: unknown): boolean {
  return value !== undefined
}
