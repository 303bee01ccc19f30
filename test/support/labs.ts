import fs from "node:fs"
import path from "node:path"
import { Project } from "./project.ts"

/** One of this project's labs and its committed fixtures as a fresh clone has them: with no key and no vault. */
export function cloneOf(lab: string) {
  const project = new Project()
  for (const folder of [`labs/${lab}`, `fixtures/${lab}`].filter((folder) => fs.existsSync(folder))) {
    fs.cpSync(folder, project.path(folder), { recursive: true })
  }
  fs.symlinkSync(path.resolve("node_modules"), project.path("node_modules"))
  const config = `import ${lab} from "./labs/${lab}/adapter.ts"\nexport default { adapters: { ${lab} } }\n`
  project.write("harness.config.ts", config)
  return project
}
