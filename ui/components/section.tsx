import type { ReactNode } from "react"
import { RawText, RawTextButton } from "./copy.js"
import { Markdown } from "./markdown.js"

/** One term and its value, inside a `<dl className="details-list">`. */
export function Detail({ name, children }: { name: string; children: ReactNode }) {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  )
}

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="stack">
      <h3 className="label">{title}</h3>
      {children}
    </section>
  )
}

export function MarkdownSection({ title, text, isEscaped }: { title: string; text: string; isEscaped?: boolean }) {
  return (
    <section className="stack">
      <div className="section-heading row">
        <h3 className="label">{title}</h3>
        <RawTextButton>
          <RawText text={text} />
        </RawTextButton>
      </div>
      <Markdown text={text} isEscaped={isEscaped} />
    </section>
  )
}
