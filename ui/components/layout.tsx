import type { ComponentProps, ReactNode } from "react"
import { Link, toPath, useRoute } from "../lib/router.js"

export function ViewHeader({ title, tabs, children }: { title: string; tabs?: Tab[]; children?: ReactNode }) {
  return (
    <header className="view-header row">
      <h1>{title}</h1>
      {tabs && <Tabs label={title} tabs={tabs} />}
      <div className="view-actions row">{children}</div>
    </header>
  )
}

export type Tab = [path: string, title: string]

/** The first tab is the current one unless the path matches another's. */
export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }) {
  const currentPath = toPath(...useRoute().segments)
  const current = tabs.find(([path]) => path === currentPath) ?? tabs[0]
  return (
    <nav className="tabs" aria-label={`${label}: sections`}>
      {tabs.map((tab) => (
        <Link key={tab[0]} to={tab[0]} aria-current={tab === current ? "page" : undefined}>
          {tab[1]}
        </Link>
      ))}
    </nav>
  )
}

/** Focusable, so that the keyboard can scroll it. */
export function ScrollArea({ className = "", ...rest }: ComponentProps<"div">) {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: Safari doesn't let the keyboard reach a scrolling element otherwise
  return <div className={`scroll-area ${className}`} tabIndex={0} {...rest} />
}
