import { Effect } from "effect"
import { setTimeout as sleep } from "node:timers/promises"
import { expect, it, onTestFinished, vi } from "vitest"
import { COMMANDS } from "../../src/cli/frame/commands.ts"
import { run } from "../../src/cli/frame/run.ts"
import { Project, shop } from "../support/project.ts"

const transcript = (
  line: string,
  { code, stdout = "", stderr = "" }: { code: unknown; stdout?: string; stderr?: string },
) => `$ harness ${line}\n${stdout.replace(/^(?=.*\n)/gm, "out|")}${stderr.replace(/^(?=.*\n)/gm, "err|")}exit ${code}\n`

const commands = await Promise.all(Object.values(COMMANDS).map(async ({ load }) => (await load()).default))

it("refuses bad usage, and repeats no value", async () => {
  const lines = [
    "verify shop items --cii",
    "verify shop items -ci",
    "verify shop items --version",
    "verify shop items --out",
    "verify shop items --out --ci",
    "verify shop items --ci=false",
    "verify shop items --out a --out b",
    "verify shop items --threshold high",
    "verify shop items --threshold 0.99",
    "verify shop items --rules 1.5",
    "verify shop items postgres://user:secret@db",
    "record shop",
    "record shop items --ci no",
    "record shop items --form=secret",
    "normalize",
    "normalize ad",
    "normalize add response.body.at --adapter shop --kind timestmp --reason r",
    "normalize add response.body.at --adapter shop --kind timestamp",
    "triage decide q-1 aceptable --reason r",
  ]
  const results: string[] = []
  for (const line of lines) {
    const [verb, ...args] = line.split(" ")
    results.push(
      transcript(
        line,
        await run(
          commands.find(({ name }) => name === verb)!,
          args,
        ),
      ),
    )
  }
  await expect(results.join("\n")).toMatchFileSnapshot("samples/usage.txt")
})

it("prints help without colour into a pipe, and takes --ci before the verb", async () => {
  const project = new Project()
  const lines = [
    "--help",
    "",
    "verfy",
    "help mask",
    "init -h",
    "--ci init --legacy localhost",
    "--ci normalize list",
    "--ci init",
    "init",
    "--ci normalize list",
  ]
  const results: string[] = []
  for (const line of lines)
    results.push(transcript(line, await project.start(line.split(" ").filter(Boolean), { FORCE_COLOR: "1" }).done))
  await expect(results.join("\n")).toMatchFileSnapshot("samples/frame.txt")
})

const leaves = commands.flatMap((command) =>
  ("members" in command ? command.members : [command]).map(
    (leaf) => [leaf === command ? leaf.name : `${command.name} ${leaf.name}`, leaf] as const,
  ),
)

it.each(leaves)("%s describes each parameter, and has an example that it accepts", async (words, leaf) => {
  expect(leaf.parameters.filter(({ description }) => description === "")).toEqual([])
  expect(leaf.about.example.startsWith(`harness ${words}`)).toBe(true)
  const args = leaf.about.example.slice(`harness ${words}`.length).match(/"[^"]*"|'[^']*'|\S+/g) ?? []
  expect(await run({ ...leaf, handler: () => Effect.succeed({ json: "ran", text: "ran" }) }, args)).toEqual({
    code: 0,
    stdout: "ran\n",
  })
})

it.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
] as const)("gives no verdict after %s", async (signal, code) => {
  const { project, candidate, record } = await shop({ legacy: { body: "one" } })
  await record()
  const { child, done } = project.start(["verify", "shop", "items", "--ci"])
  candidate.behaviour = () => void child.kill(signal)
  expect(await done).toEqual({ code, stdout: "", stderr: "harness: interrupted.\n" })
})

/** `normalize list` prints a megabyte here, far more than a pipe holds. */
function startLongListing() {
  const project = new Project()
  const adapter = { legacy: { lab: "a" }, candidate: { lab: "b", sources: ["c"] }, units: { d: {} } }
  project.write(
    "harness.config.ts",
    `export default { adapters: Object.fromEntries([...Array(3000).keys()].map((n) => [String(n).padEnd(200, "x"), ${JSON.stringify(adapter)}])) }`,
  )
  return project.start(["normalize", "list", "--ci"])
}

it("waits for a slow reader to take all of a large output", async () => {
  const { child, done } = startLongListing()
  child.stdout.once("data", () => void sleep(300, child.stdout.pause()).then((stdout) => stdout.resume()))
  const { code, stdout } = await done
  expect([code, JSON.parse(stdout).adapters.length, stdout.length > 1_000_000]).toEqual([0, 3000, true])
})

it("keeps its exit code when the reader goes away", async () => {
  const { child, done } = startLongListing()
  child.stdout.destroy()
  expect(await done).toEqual({ code: 0, stdout: "", stderr: "" })
})

it("lets no recorded text command a terminal or GitHub's runner", async () => {
  vi.stubEnv("GITHUB_ACTIONS", "true")
  onTestFinished(() => void vi.unstubAllEnvs())
  const text = "\x1b[2J###[group]"
  const command = { ...leaves[0]![1], handler: () => Effect.succeed({ json: { text }, text }) }
  expect((await run(command, [])).stdout).toBe("\\u001b[2J###\\u005bgroup]\n")
  const { stdout = "" } = await run(command, ["--ci"])
  expect([stdout.includes("##["), JSON.parse(stdout)]).toEqual([false, { text }])
})
