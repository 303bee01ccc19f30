// Bundles the executable into `outdir`. Code behind a dynamic import is evaluated on first use.
import { build } from "esbuild"
import { readFileSync } from "node:fs"
import path from "node:path"
import { fileURLToPath } from "node:url"

const root = fileURLToPath(new URL("..", import.meta.url))
const manifest = JSON.parse(readFileSync(`${root}/package.json`, "utf8"))
const common = { absWorkingDir: root, platform: "node", target: "node20.19", logLevel: "error" }

const external = [
  // Native code, and packages that read their own files at run time.
  "jiti",
  "libsql",
  "pg-native",
  // Drivers so large that merely reading them would slow every command.
  "kafkajs",
  "mysql2",
  ...Object.keys(manifest.peerDependencies),
]

/** One function expression, for scripts/launcher.js to compile and call. Gives its file's name. */
async function bundleProgram(outdir) {
  const { metafile } = await build({
    ...common,
    outdir,
    external,
    entryPoints: { program: "src/bin.ts" },
    entryNames: "[name]-[hash]",
    outExtension: { ".js": ".cjs" },
    bundle: true,
    format: "cjs",
    metafile: true,
    minifyWhitespace: true,
    lineLimit: 400,
    legalComments: "external",
    // Only local files are opened, so the remote transports need not load.
    alias: { "@libsql/client": "@libsql/client/sqlite3" },
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "__url" },
    banner: { js: "(function (require, __filename, __dirname, __url) {" },
    footer: { js: "})" },
  })
  return path.basename(Object.keys(metafile.outputs).find((name) => name.endsWith(".cjs")))
}

export async function bundle(outdir) {
  const define = { PROGRAM: JSON.stringify(await bundleProgram(outdir)) }
  // Temporal runs workflow code in a sandbox of its own, and takes it as a file.
  const entryPoints = { harness: "scripts/launcher.js", workflow: "src/adapters/temporal/workflow.ts" }
  await build({ ...common, outdir, entryPoints, define, format: "esm" })
}
