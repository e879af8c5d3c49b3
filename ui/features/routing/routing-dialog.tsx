import { type ReactNode, useState } from "react"
import { listed, oneLine, percent } from "../../../src/core/text.js"
import { useAction, useHub } from "../../api/queries.js"
import { Person } from "../../components/avatar.js"
import { Badge } from "../../components/badge.js"
import { Dialog } from "../../components/dialog.js"
import { Missing, Problem } from "../../components/feedback.js"
import { Section } from "../../components/section.js"
import { Clock } from "../../components/time.js"
import { inWords } from "../../lib/format.js"

const CLAIMS = { claim: "claimed it", defer: "deferred", synthesize: "offered to answer together" }

export function Explanation({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const { data, error } = useHub("explainRoute", { id })
  const override = useAction()
  const [picked, setPicked] = useState<string[]>([])
  const toggle = (name: string) =>
    setPicked(picked.includes(name) ? picked.filter((one) => one !== name) : [...picked, name])
  // A post that names its responder has no scores, and can be overridden all the same.
  const unscored = data?.deferred.filter((name) => !data.scores.some((one) => one.name === name)) ?? []
  const scores = [...(data?.scores ?? []), ...unscored.map((name) => ({ name, score: 0, evidence: [] }))]

  return (
    <Dialog title="Who answers, and why" shape="sheet" onClose={onClose}>
      {!data && <Missing error={error} />}
      {data && (
        <>
          <div>
            <p className="subject">{listed(data.responders) || "Nobody"}</p>
            <p>{oneLine(data.reason)}.</p>
            {data.responders.length > 0 && (
              <small>
                {inWords(data.mode)}, with a confidence of {percent(data.confidence)}
              </small>
            )}
          </div>
          {data.claims.length > 0 && (
            <Section title="Claims">
              {data.claims.map(({ from, action, confidence, scope, to, at }) => (
                <p key={`${from} ${action} ${at}`}>
                  {from} {CLAIMS[action]}
                  {to && ` to ${to}`}
                  {scope && `, for "${oneLine(scope)}"`}
                  {confidence !== null && <span className="muted"> ({percent(confidence)} sure)</span>}
                </p>
              ))}
            </Section>
          )}
          {data.steps.length > 1 && (
            <Section title="What happened">
              {data.steps.map(({ at, text }) => (
                <p key={at + text}>
                  <span className="stamp">
                    <Clock at={at} to="seconds" />
                  </span>{" "}
                  {oneLine(text)}
                </p>
              ))}
            </Section>
          )}
          <Section title="Scores">
            <div className="scores card rows">
              {scores.map(({ name, score, evidence }) => (
                <label key={name} className="score">
                  <input
                    type="checkbox"
                    aria-label={name}
                    checked={picked.includes(name)}
                    onChange={() => toggle(name)}
                  />
                  <span className="row">
                    <Person name={name} />
                    {data.responders.includes(name) && <Badge tone="accent">Chosen</Badge>}
                  </span>
                  <span className="bar" data-tone="accent">
                    <span style={{ width: percent(score) }} />
                  </span>
                  <span className="figure">{score.toFixed(2)}</span>
                  {evidence.length > 0 && <small>{oneLine(inSentence(evidence))}</small>}
                </label>
              ))}
            </div>
          </Section>
          <footer className="overriding">
            <Problem error={override.error} />
            <div className="row">
              <small className="grow">
                Tick who should answer. What is unread is withdrawn, and the router learns from it.
              </small>
              <button
                type="button"
                className="button primary"
                disabled={picked.length === 0}
                onClick={async () => (await override.run("overrideRoute", { id, to: picked })) && onClose()}
              >
                Override
              </button>
            </div>
          </footer>
        </>
      )}
    </Dialog>
  )
}

function inSentence(evidence: string[]): string {
  const text = evidence.join("; ")
  return text.charAt(0).toUpperCase() + text.slice(1)
}
