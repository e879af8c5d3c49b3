import "./diff.css"
import { printable, withCommas } from "../../../src/core/text.js"

const MAX_LISTED = 30

/** Exactly as it is written, with line breaks and tabs spelt out. */
export function showPath(path: string): string {
  return printable(path).replaceAll("\n", "\\n").replaceAll("\t", "\\t")
}

export function FilePath({ path }: { path: string }) {
  return <code className="file-path">{showPath(path)}</code>
}

export function PathList({ label, paths, count = paths.length }: { label?: string; paths: string[]; count?: number }) {
  const shown = paths.slice(0, MAX_LISTED)
  return (
    <p className="path-list small">
      {label && <span>{label}</span>}
      {shown.map((path) => (
        <FilePath key={path} path={path} />
      ))}
      {count > shown.length && <span>and {withCommas(count - shown.length)} more</span>}
    </p>
  )
}
