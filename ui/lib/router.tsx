import type { ComponentProps, MouseEvent, ReactNode } from "react"
import { createStore, useStore } from "./store.js"

export interface Address {
  /** The parts of the path, decoded. */
  parts: string[]
  query: URLSearchParams
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part)
  } catch {
    return part
  }
}

function read(): Address {
  return {
    parts: location.pathname.split("/").filter(Boolean).map(decoded),
    query: new URLSearchParams(location.search),
  }
}

const address = createStore(read())
addEventListener("popstate", () => address.set(read()))

export function useAddress(): Address {
  return useStore(address)
}

export function pathOf(...parts: string[]): string {
  return `/${parts.map((part) => encodeURIComponent(part.toWellFormed())).join("/")}`
}

export const threadPath = (id: string): string => pathOf("conversations", "thread", id)
export const directPath = (name: string): string => pathOf("conversations", "with", name)
export const roomPath = (name: string): string => pathOf("conversations", "room", name)
export const memberPath = (name: string): string => pathOf("team", "member", name)
export const taskPath = (id: string): string => pathOf("tasks", id)

export function go(to: string, { replace = false } = {}): void {
  const isHere = to === location.pathname + location.search
  history[replace || isHere ? "replaceState" : "pushState"](null, "", to)
  address.set(read())
}

export function Link({ to, ...rest }: { to: string } & Omit<ComponentProps<"a">, "href" | "onClick">): ReactNode {
  const follow = (event: MouseEvent) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return
    event.preventDefault()
    go(to)
  }
  return <a href={to} onClick={follow} {...rest} />
}

/** A link that knows whether it leads to the present view. */
export function PlaceLink({ to, ...rest }: ComponentProps<typeof Link>): ReactNode {
  const isCurrent = pathOf(...useAddress().parts) === to
  return <Link to={to} aria-current={isCurrent ? "page" : undefined} {...rest} />
}
