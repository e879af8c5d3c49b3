// The entry point of `earshot route eval`, which runs the router without a hub.
export { type Evaluation, evaluate } from "../routing/evaluation.js"
