import { nodeOfVersion } from "../../../scripts/conda.mjs"

/** Pi and Qwen Code need a later Node than earshot does. earshot itself stays on the Node that runs the tests. */
export const nodeForClients = () => nodeOfVersion(24)
