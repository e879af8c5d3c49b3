import "./dialogs.css"
import type { DialogRequest } from "../../../src/contract/dialog.js"
import { TOO_LONG_TO_ALLOW } from "../../../src/contract/wording/dialog.js"
import { ExactText } from "./exact-text.js"

interface Props {
  folder: string
  request: Extract<DialogRequest, { kind: "permission" }>
}

/** The whole input of the tool. It doesn't scroll by itself, so the buttons below come after all of it. */
export function PermissionRequest({ folder, request: { tool, input, isCut, subagent } }: Props) {
  return (
    <>
      <p>
        {subagent === undefined ? "It" : "Its subagent"} {subagent && <ExactText text={`${subagent} `} />}asks to use{" "}
        <strong>
          <ExactText text={tool} />
        </strong>
        , while working in <ExactText text={folder} />.
      </p>
      <dl className="tool-input">
        {input.map(({ name, text }) => (
          <div key={name}>
            <dt>
              <ExactText text={name} />
            </dt>
            <dd>
              <ExactText text={text} />
            </dd>
          </div>
        ))}
      </dl>
      {isCut && <p className="amber">{TOO_LONG_TO_ALLOW}</p>}
    </>
  )
}
