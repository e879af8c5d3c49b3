import { createRequire } from "node:module"
import type Koffi from "koffi"
import { EarshotError, errorMessage } from "../errors.js"

/**
 * Opens one of the system's libraries, and returns a function that binds a C declaration. macOS and Windows show a
 * process's exact arguments and its variables only through such calls, and starting `ps` or PowerShell for each question
 * would slow every hook.
 */
export function openLibrary(name: string): <Call>(declaration: string) => Call {
  const library = loadKoffi().load(name)
  return <Call>(declaration: string) => library.func(declaration) as Call
}

function loadKoffi(): typeof Koffi {
  try {
    return createRequire(import.meta.url)("koffi")
  } catch (cause) {
    throw new EarshotError(
      "not_installed",
      `the package koffi, through which earshot sees this system's processes, can't be loaded: ${errorMessage(cause).split("\n")[0]}`,
      "Install earshot again, with its optional dependencies.",
    )
  }
}
