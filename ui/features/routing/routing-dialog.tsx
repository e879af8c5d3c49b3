import { useState } from "react"
import { listed, oneLine, percent } from "../../../src/core/text.js"
import { useActiveMembers } from "../../api/overview.js"
import { useHubMutation, useHubQuery } from "../../api/queries.js"
import { MemberLabel } from "../../components/avatar.js"
import { Badge, Meter } from "../../components/badge.js"
import { Button } from "../../components/button.js"
import { Dialog } from "../../components/dialog.js"
import { ErrorAlert, QueryFallback } from "../../components/feedback.js"
import { Section } from "../../components/section.js"
import { ClockTime } from "../../components/time.js"
import { capitalize, humanize } from "../../lib/format.js"

const CLAIMS = { claim: "claimed it", defer: "deferred", synthesize: "offered to answer together" }

export function RoutingDialog({ id, onClose }: { id: string; onClose(): void }) {
  const { data, error } = useHubQuery("explainRoute", { id })
  const present = useActiveMembers().map(({ name }) => name)
  const override = useHubMutation()
  const [picked, setPicked] = useState<string[]>([])
  const toggle = (name: string) =>
    setPicked(picked.includes(name) ? picked.filter((other) => other !== name) : [...picked, name])
  // A post that names its responder has no scores, but can still be overridden.
  const unscored = data?.deferred.filter((name) => !data.scores.some((scored) => scored.name === name)) ?? []
  const scores = [...(data?.scores ?? []), ...unscored.map((name) => ({ name, score: 0, evidence: [] }))]

  return (
    <Dialog title="Who answers, and why" variant="sheet" onClose={onClose}>
      {!data && <QueryFallback error={error} />}
      {data && (
        <>
          <div>
            <p className="subject">{listed(data.responders) || "Nobody"}</p>
            <p>{oneLine(data.reason)}.</p>
            {data.responders.length > 0 && (
              <small>
                {humanize(data.mode)}, with a confidence of {percent(data.confidence)}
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
                  <span className="meta">
                    <ClockTime at={at} precision="seconds" />
                  </span>{" "}
                  {oneLine(text)}
                </p>
              ))}
            </Section>
          )}
          <Section title="Scores">
            <div className="card divided">
              {scores.map(({ name, score, evidence }) => (
                <label key={name} className="score">
                  <input
                    type="checkbox"
                    aria-label={name}
                    disabled={!present.includes(name)}
                    checked={picked.includes(name)}
                    onChange={() => toggle(name)}
                  />
                  <span className="row">
                    <MemberLabel name={name} />
                    {data.responders.includes(name) && <Badge tone="accent">Chosen</Badge>}
                  </span>
                  <Meter value={score} tone="accent" />
                  <span className="numeric">{score.toFixed(2)}</span>
                  {evidence.length > 0 && <small>{oneLine(capitalize(evidence.join("; ")))}</small>}
                </label>
              ))}
            </div>
          </Section>
          <footer className="override-footer stack">
            <ErrorAlert error={override.error} />
            <div className="row">
              <small className="grow">
                Tick who should answer. What is unread is withdrawn, and the router learns from it.
              </small>
              <Button
                variant="primary"
                disabled={picked.length === 0}
                onClick={async () => (await override.mutate("overrideRoute", { id, to: picked })) && onClose()}
              >
                Override
              </Button>
            </div>
          </footer>
        </>
      )}
    </Dialog>
  )
}
