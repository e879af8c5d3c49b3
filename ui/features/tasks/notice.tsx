import "./task-forms.css"
import type { ReactNode } from "react"
import { printable } from "../../../src/core/text.js"
import type { Task } from "../../api/types.js"
import type { Tone } from "../../components/badge.js"
import { IconButton } from "../../components/button.js"

interface Props {
  tone?: Tone
  title?: string | null
  onDismiss?(): void
  children?: ReactNode
}

export function Notice({ tone, title, onDismiss, children }: Props) {
  return (
    <div className="task-notice" data-tone={tone} role="status">
      <div className="grow">
        {title && <strong>{title}</strong>}
        {children}
      </div>
      {onDismiss && <IconButton icon="close" label="Dismiss" onClick={onDismiss} />}
    </div>
  )
}

/** What came of a change, in the hub's words. */
export interface Outcome {
  task: Task
  title: string
}

export function describeOwner({ id, owner }: Pick<Task, "id" | "owner">): string {
  return owner ? `${owner} has ${id}.` : `${id} has no owner.`
}

export function OutcomeNotice({ outcome: { task, title }, onDismiss }: { outcome: Outcome; onDismiss?(): void }) {
  // Those two phrases teach agents the team's rules.
  const notes = task.notes?.map((note) => note.replace(/^Assignment Rule: | It needs no message\.$/g, ""))
  return (
    <Notice tone="green" title={title} onDismiss={onDismiss}>
      {notes?.map((note) => (
        <p key={note}>{printable(note)}</p>
      ))}
    </Notice>
  )
}
