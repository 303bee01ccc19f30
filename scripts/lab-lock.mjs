// Prints a lab's lock file for today's packages:
//   node scripts/lab-lock.mjs conda ruby=2.4.5          with everything that it depends on
//   node scripts/lab-lock.mjs debian ruby-sinatra ...   exactly the packages named
import { execFileSync } from "node:child_process"

const output = (program, ...args) => execFileSync(program, args, { encoding: "utf8", maxBuffer: 1 << 26 })

const sources = {
  conda(specs) {
    const solve = ["create", "--dry-run", "--json", "--name", "lock", "--override-channels", "--channel", "conda-forge"]
    return JSON.parse(output("micromamba", ...solve, ...specs)).actions.LINK.map(
      (found) => `${found.name}=${found.version}=${found.build}[sha256=${found.sha256}]`,
    )
  },
  debian: (names) =>
    names.map((name) => {
      const served = output("apt-cache", "madison", name).trim().split("\n")
      // These suites withdraw a version as soon as it has a successor.
      const line = served.find((line) => !/-(security|updates|backports)\//.test(line)) ?? served[0]
      const record = output("apt-cache", "show", `${name}=${line.split("|")[1].trim()}`)
      const field = (key) => new RegExp(`^${key}: (.+)$`, "m").exec(record)[1]
      return `${field("Package")}=${field("Version")}[sha256=${field("SHA256")}]`
    }),
}

const [source, ...packages] = process.argv.slice(2)
if (!Object.hasOwn(sources, source) || packages.length === 0) {
  console.error("Usage: node scripts/lab-lock.mjs conda|debian PACKAGE...")
  process.exit(3)
}
console.log(sources[source](packages).sort().join("\n"))
