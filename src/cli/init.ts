import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { writeFile } from "node:fs/promises"
import { configTemplate } from "../adapters/config/template.ts"
import { CONFIG_FILE } from "../adapters/config/workspace.ts"
import { InvalidInput } from "../kernel/model/failure.ts"
import { storage } from "../kernel/model/storage.ts"
import { command, flag } from "./frame/command.ts"

const NEXT = [
  'harness mask approve app api --by "Your Name" --reason "why this traffic may be kept, masked"',
  "harness record app api --listen 127.0.0.1:8080    # or --from FILE, for HAR, .http, curl lines and more",
  'harness selfcheck app --accept --reason "why legacy\'s own noise does not count"',
  "harness verify app api",
]

const url = (side: string, example: string): Options.Options<string> =>
  flag(side, `Where the ${side} service listens. ${example} when left out.`).pipe(Options.withDefault(example))

export default command(
  "init",
  {
    summary: `Writes a commented ${CONFIG_FILE} in this folder.`,
    example: "harness init --legacy http://127.0.0.1:4001 --candidate http://127.0.0.1:4002",
  },
  { legacy: url("legacy", "http://127.0.0.1:4001"), candidate: url("candidate", "http://127.0.0.1:4002") },
  ({ legacy, candidate }) =>
    Effect.gen(function* () {
      if (existsSync(CONFIG_FILE)) {
        return yield* new InvalidInput({
          problem: `This folder has a ${CONFIG_FILE} already.`,
          next: "Edit that one, or remove it first.",
        })
      }
      const bad = [legacy, candidate].find((text) => !/^https?:$/.test(URL.parse(text)?.protocol ?? ""))
      if (bad !== undefined) {
        return yield* new InvalidInput({
          problem: "--legacy and --candidate each take a URL.",
          next: "Write it as http://127.0.0.1:4001.",
        })
      }
      // With no src/ to go by, the whole folder counts as the rewrite: a wider hash can only ask for one verify more.
      const sources = existsSync("src") ? ["src/**"] : ["**", "!node_modules/**"]
      yield* storage(`write ${CONFIG_FILE}`, () =>
        writeFile(CONFIG_FILE, configTemplate({ legacy, candidate, sources }), { flag: "wx" }),
      )
      const text = [
        `Wrote ${CONFIG_FILE}. Check its two URLs and \`sources\`.`,
        "Next:",
        ...NEXT.map((line) => `  ${line}`),
      ].join("\n")
      return { json: { file: CONFIG_FILE, next: NEXT }, text }
    }),
)
