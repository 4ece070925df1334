// Starts `fathom action` on the runner itself. This is a JavaScript action
// because the runner gives a composite action's steps neither the inputs nor
// the token that uploads artifacts.
import { spawn } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installFathom } from "./install.mjs";

const exitError = 2;

/**
 * Runs fathom until it exits. The runner cancels a step by signalling this process
 * alone, and fathom needs the signal to stop its subprocesses.
 * @param {string} program
 * @returns {Promise<number>} its exit code
 */
function runFathom(program) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, ["action"], { stdio: "inherit" });
    for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"])) {
      // On Windows the whole console gets the signal, and kill() would leave no time to clean up.
      process.on(signal, () => process.platform === "win32" || child.kill(signal));
    }
    child.on("error", reject);
    child.on("exit", (code, signal) => (code === null ? reject(new Error(`fathom was ended by ${signal}`)) : resolve(code)));
  });
}

/**
 * Logs error and sets the verdict output, as fathom does for a startup error.
 * @param {unknown} error
 */
function reportError(error) {
  const message = error instanceof Error ? error.message : String(error);
  console.log(`::error::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
  if (process.env.GITHUB_OUTPUT) {
    appendFileSync(process.env.GITHUB_OUTPUT, "verdict=error\n");
  }
}

const directory = mkdtempSync(join(process.env.RUNNER_TEMP || tmpdir(), "fathom-"));
try {
  process.exitCode = await runFathom(await installFathom(directory));
} catch (error) {
  reportError(error);
  process.exitCode = exitError;
} finally {
  // A file still held open must not change the exit code. The runner empties the directory anyway.
  try {
    rmSync(directory, { recursive: true });
  } catch {}
}
