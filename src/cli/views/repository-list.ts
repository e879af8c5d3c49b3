import type { RepositoryListing } from "../../contract/operations/repositories.js"
import { printable } from "../../core/text.js"
import { fixFor } from "../../shared/local/repositories.js"
import { style } from "../helpers/terminal.js"
import { table } from "./table.js"

export function viewRepositories({ repositories, warnings }: RepositoryListing): string {
  const rows = repositories.map(({ name, path, linked, problem }) => [
    style.bold(printable(name)),
    printable(path),
    problem ? style.red(`broken: ${printable(problem)}`) : style.dim(linked ? "linked" : "the team's own"),
  ])
  const fixes = repositories.filter(({ problem }) => problem).map((broken) => printable(fixFor(broken)))
  const cautions = warnings.map((warning) => `${style.yellow("note:")} ${printable(warning)}`)
  return [...table(rows), ...fixes, ...cautions].join("\n")
}
