import type { ComponentProps, MouseEvent } from "react"
import { memberPath, messagePath, taskPath, threadPath, toPath } from "../../src/contract/page-paths.js"
import { createStore, useStore } from "./store.js"

export interface Route {
  /** The decoded segments of the path. */
  segments: string[]
  query: URLSearchParams
}

function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment)
  } catch {
    return segment
  }
}

function currentRoute(): Route {
  return {
    segments: location.pathname.split("/").filter(Boolean).map(decodeSegment),
    query: new URLSearchParams(location.search),
  }
}

const routeStore = createStore(currentRoute())
addEventListener("popstate", () => routeStore.set(currentRoute()))

export function useRoute(): Route {
  return useStore(routeStore)
}

export { memberPath, messagePath, taskPath, threadPath, toPath }
export const directPath = (name: string): string => toPath("conversations", "with", name)
export const roomPath = (name: string): string => toPath("conversations", "room", name)
export const activityPath = (member: string): string => `/activity?${new URLSearchParams({ member })}`

export function navigate(to: string, { replace = false } = {}): void {
  const isHere = to === location.pathname + location.search
  history[replace || isHere ? "replaceState" : "pushState"](null, "", to)
  routeStore.set(currentRoute())
}

export function Link({ to, ...rest }: { to: string } & Omit<ComponentProps<"a">, "href" | "onClick">) {
  const handleClick = (event: MouseEvent) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return
    event.preventDefault()
    navigate(to)
  }
  return <a href={to} onClick={handleClick} {...rest} />
}

/** A link in a navigation list. By default it is marked as current when it leads to the current path. */
export function NavLink({ isCurrent, ...rest }: { isCurrent?: boolean } & ComponentProps<typeof Link>) {
  const path = toPath(...useRoute().segments)
  return <Link className="nav-link row" aria-current={(isCurrent ?? path === rest.to) ? "page" : undefined} {...rest} />
}
