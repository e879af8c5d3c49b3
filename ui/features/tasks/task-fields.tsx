import type { ReactNode } from "react"
import { PRIORITIES } from "../../../src/contract/kinds.js"
import type { Task } from "../../api/types.js"
import { Select } from "../../components/select.js"
import { AfterField } from "./after-field.js"
import { OwnerField } from "./owner-field.js"

/** As a form holds them. An empty request is the title. */
export interface Fields extends Pick<Task, "title" | "text" | "after" | "priority" | "complexity"> {
  owner: string
  intent: string
}

export const NO_FIELDS: Fields = {
  title: "",
  text: "",
  owner: "",
  priority: "normal",
  complexity: "medium",
  intent: "",
  after: [],
}

const COMPLEXITIES = ["low", "medium", "high", "critical"] as const

interface Props {
  /** Of the task that is being edited. */
  id?: string
  value: Fields
  onChange(changes: Partial<Fields>): void
  /** What to say below these fields. */
  noticesFor(...fields: (keyof Fields)[]): ReactNode
}

export function TaskFields({ id, value, onChange, noticesFor }: Props) {
  return (
    <>
      <label>
        Title
        <input
          required
          maxLength={300}
          autoComplete="off"
          data-autofocus={id ? undefined : true}
          value={value.title}
          onChange={({ target }) => onChange({ title: target.value })}
        />
      </label>
      {noticesFor("title")}
      <label>
        Request
        <textarea
          rows={3}
          placeholder="What its owner needs to know"
          value={value.text}
          onChange={({ target }) => onChange({ text: target.value })}
        />
      </label>
      {noticesFor("text")}
      <div className="task-field-grid form-row">
        <OwnerField value={value.owner} onChange={(owner) => onChange({ owner })} />
        <label htmlFor="task-priority">
          Priority
          <Select
            id="task-priority"
            options={PRIORITIES}
            value={value.priority}
            onChange={(priority) => onChange({ priority })}
          />
        </label>
        <label htmlFor="task-complexity">
          Complexity
          <Select
            id="task-complexity"
            options={COMPLEXITIES}
            value={value.complexity}
            onChange={(complexity) => onChange({ complexity })}
          />
        </label>
        <label>
          Intent
          <input
            maxLength={50}
            autoComplete="off"
            autoCapitalize="none"
            placeholder="As in deploy"
            value={value.intent}
            onChange={({ target }) => onChange({ intent: target.value })}
          />
        </label>
      </div>
      {noticesFor("owner", "priority", "complexity", "intent")}
      <AfterField id={id} value={value.after} onChange={(after) => onChange({ after })} />
      {noticesFor("after")}
    </>
  )
}
