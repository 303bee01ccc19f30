// Bundles the executable into `outdir`. Code behind a dynamic import becomes a chunk that loads on use.
import { build } from "esbuild"
import { readFileSync } from "node:fs"
import { fileURLToPath } from "node:url"

const root = fileURLToPath(new URL("..", import.meta.url))
const manifest = JSON.parse(readFileSync(`${root}/package.json`, "utf8"))

// Native code, packages that read their own files at run time, and the optional clients.
const external = ["jiti", "libsql", "pg-native", ...Object.keys(manifest.peerDependencies ?? {})]

const bundleExecutable = (outdir) =>
  build({
    absWorkingDir: root,
    entryPoints: { harness: "src/bin.ts" },
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    external,
    // Only local files are opened, so the remote transports need not load.
    alias: { "@libsql/client": "@libsql/client/sqlite3" },
    // For CommonJS packages that expect it.
    define: { __filename: "import.meta.filename" },
    logLevel: "error",
    banner: {
      js: 'import { createRequire as __require0 } from "node:module"; const require = __require0(import.meta.url);',
    },
  })

// Temporal runs workflow code in a sandbox of its own, and takes it as a file.
const bundleWorkflow = (outdir) =>
  build({ absWorkingDir: root, entryPoints: ["src/adapters/temporal/workflow.ts"], outdir, format: "esm" })

export const bundle = (outdir) => Promise.all([bundleExecutable(outdir), bundleWorkflow(outdir)])
