import "./dialogs.css"
import { type HubMutation, useHubQuery } from "../../api/queries.js"
import { QueryFallback } from "../../components/feedback.js"
import { PermissionForm } from "./permission-form.js"
import { QuestionForm } from "./question-form.js"

/** All that a coding client's dialog asks, and the controls that answer it. */
export function DialogAnswer({ id, mutation }: { id: string; mutation: HubMutation }) {
  // A dialog never changes, so it is fetched again only while it has failed to load.
  const { data, error } = useHubQuery("dialog", { id }, { staleTime: ({ state }) => (state.data ? "static" : 0) })
  if (!data) return <QueryFallback error={error} />
  const { request } = data
  return request.kind === "question" ? (
    <QuestionForm id={id} questions={request.questions} mutation={mutation} />
  ) : (
    <PermissionForm dialog={data} request={request} mutation={mutation} />
  )
}
