import type { ComponentProps, ReactNode } from "react"
import { Link, pathOf, useAddress } from "../lib/router.js"

export function ViewHeader({
  title,
  tabs,
  children,
}: {
  title: string
  tabs?: Tab[]
  children?: ReactNode
}): ReactNode {
  return (
    <header className="view-header">
      <h1>{title}</h1>
      {tabs && <Tabs label={title} tabs={tabs} />}
      <div className="view-actions row">{children}</div>
    </header>
  )
}

export type Tab = [path: string, title: string]

/** The first is current unless another is. */
export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }): ReactNode {
  const here = pathOf(...useAddress().parts)
  const current = tabs.find(([path]) => path === here) ?? tabs[0]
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

/** It can take the focus, so that the keyboard can scroll it. */
export function Scroller({ className = "", ...rest }: ComponentProps<"div">): ReactNode {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: Safari doesn't let the keyboard reach it otherwise
  return <div className={`scroller ${className}`} tabIndex={0} {...rest} />
}
