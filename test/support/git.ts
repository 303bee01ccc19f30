import { execFileSync } from "node:child_process"

const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" }
const IDENTITY = ["-c", "user.name=test", "-c", "user.email=test@example.com"]

export const gitIn =
  (cwd: string) =>
  (...args: string[]) =>
    execFileSync("git", [...IDENTITY, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" })

/** Commits all of `folder`, which becomes a repository on `main` if it is none. */
export function commitAll(folder: string) {
  const git = gitIn(folder)
  git("init", "--initial-branch=main")
  git("add", "--all")
  git("commit", "--message=All")
}
