import type { ReactNode } from "react"

/** One row of a `dl.facts`. */
export function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  )
}

export function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="section">
      <h3 className="label">{title}</h3>
      {children}
    </section>
  )
}
