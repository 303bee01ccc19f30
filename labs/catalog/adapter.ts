import type { HarnessConfig } from "../../src/kernel/settings/settings.ts"

// json-server takes its port only as an argument, and a shell is what puts PORT there.
const jsonServer = "node node_modules/json-server/lib/cli/bin.js labs/catalog/legacy/db.json --quiet --read-only"

export default {
  legacy: {
    command: ["sh", "-c", `exec ${jsonServer} --host 127.0.0.1 --port "$PORT"`],
    version: "json-server-0.17.4",
  },
  candidate: {
    command: ["node", "--import", "tsx", "labs/catalog/rewrite/server.ts"],
    sources: ["labs/catalog/rewrite/**", "labs/catalog/legacy/db.json"],
  },
  units: { browse: {}, sort: {} },
} satisfies HarnessConfig["adapters"][string]
