import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { gzipSync } from "node:zlib"
import type { Context } from "hono"
import { getMimeType } from "hono/utils/mime"
import { sha256 } from "../../../core/digest.js"
import { EarshotError } from "../../../core/errors.js"
import { packagePath } from "../../../core/package.js"
import { quoted } from "../../../core/text.js"

let files: ReturnType<typeof load> | undefined

/** Loads all files at once, so that an upgrade under a running hub can't mix two releases. */
function load() {
  const folder = packagePath("dist", "page")
  return new Map(
    readdirSync(folder).map((name) => {
      const text = readFileSync(join(folder, name), "utf8")
      return [name, { text, zipped: new Uint8Array(gzipSync(text)), tag: `W/"${sha256(text).slice(0, 20)}"` }]
    }),
  )
}

/** Serves one of the page's built files. They hold nothing of any team, so they need no sign-in. */
export function servePageFile(c: Context, name: string, status: 200 | 404 = 200): Response {
  files ??= load()
  const file = files.get(name)
  if (!file) throw new EarshotError("not_found", `the page has no file ${quoted(name)}.`)
  const headers = {
    "content-type": getMimeType(name) as string,
    "cache-control": "no-cache",
    etag: file.tag,
    vary: "accept-encoding",
  }
  if (status === 200 && c.req.header("if-none-match") === file.tag) return c.body(null, 304, headers)
  if (!c.req.header("accept-encoding")?.includes("gzip")) return c.body(file.text, status, headers)
  return c.body(file.zipped, status, { ...headers, "content-encoding": "gzip" })
}
