export interface Beginning {
  readonly legacy: string
  readonly candidate: string
  readonly sources: ReadonlyArray<string>
}

/** What `harness init` writes. */
export const configTemplate = ({
  legacy,
  candidate,
  sources,
}: Beginning): string => `// The settings of parity-harness. For completion in an editor, end the object with
// \`satisfies import("parity-harness").HarnessConfig\`.
export default {
  adapters: {
    // An adapter is one legacy service and its rewrite.
    app: {
      // Requests go to these two and nowhere else. In place of \`url\`, \`command: ["node", "server.js"]\` has the
      // harness start and stop a side, which then listens on $PORT.
      legacy: { url: ${JSON.stringify(legacy)} },
      candidate: {
        url: ${JSON.stringify(candidate)},
        // The rewrite's code. A verdict holds for these files as they were when it was given.
        sources: [${sources.map((pattern) => JSON.stringify(pattern)).join(", ")}],
      },

      // A unit is a part of the service that is recorded, verified and promoted on its own.
      units: {
        api: {},
        // Writes are replayed only where a unit allows them. Give each side a \`reset: { request: "POST /reset" }\` too.
        // checkout: { mutations: true },
      },

      // A target that is not on this machine must be named here as well.
      // allowHosts: ["legacy.internal"],
    },
  },
}
`
