// Downloads or builds the fathom executable for this commit of the Action.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * What a release writes to release.json. The checksums are in the commit, so
 * pinning the Action pins the program too.
 * @typedef {{url: string, sha256: Record<string, string | undefined>}} Release
 */

const maxAttempts = 4;
const downloadTimeoutMs = 120_000;

/**
 * @param {string} directory an empty directory
 * @returns {Promise<string>} the program's path
 */
export async function installFathom(directory) {
  const windows = process.platform === "win32";
  const program = join(directory, windows ? "fathom.exe" : "fathom");
  const name = `fathom_${windows ? "windows" : process.platform}_${process.arch === "x64" ? "amd64" : process.arch}.tar.gz`;
  const file = join(import.meta.dirname, "release.json");
  /** @type {Release | undefined} */
  const release = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
  const expectedHash = release?.sha256[name];
  if (!expectedHash) {
    buildFromSource(program);
    return program;
  }

  const url = `${release.url}/${name}`;
  const archive = await downloadFile(url);
  const actualHash = createHash("sha256").update(archive).digest("hex");
  if (actualHash !== expectedHash) {
    throw new Error(`${url} has the SHA-256 ${actualHash}, but was released with ${expectedHash}; it was not run`);
  }
  // No paths: the GNU tar that comes with Git for Windows parses C: as a host name.
  execFileSync("tar", ["-xzf", "-"], { cwd: directory, input: archive });
  return program;
}

/**
 * @param {string} url
 * @returns {Promise<Buffer>}
 */
async function downloadFile(url) {
  http.setGlobalProxyFromEnv?.(); // since Node 24.14
  for (let attempt = 1; ; attempt++) {
    let failure;
    let isPermanent = false;
    try {
      const response = await fetch(url, { signal: AbortSignal.timeout(downloadTimeoutMs) });
      const body = Buffer.from(await response.arrayBuffer());
      if (response.ok) {
        return body;
      }
      failure = `HTTP ${response.status}`;
      isPermanent = response.status < 500 && response.status !== 429;
    } catch (error) {
      failure = /** @type {Error} */ (error).cause ?? error;
    }
    if (isPermanent || attempt === maxAttempts) {
      throw new Error(`could not download ${url}: ${failure}`);
    }
    await sleep(1000 * 3 ** (attempt - 1));
  }
}

/** @param {string} program */
function buildFromSource(program) {
  console.log("Building fathom from the Action's source");
  // The job's settings are for its own code. Any Go since 1.21 fetches the required toolchain.
  const env = { ...process.env, GOOS: "", GOARCH: "", GOFLAGS: "-mod=readonly", GOWORK: "off", GOTOOLCHAIN: "auto", CGO_ENABLED: "0" };
  try {
    execFileSync("go", ["build", "-trimpath", "-buildvcs=false", "-o", program, "./cmd/fathom"], { cwd: join(import.meta.dirname, ".."), env, stdio: "pipe" });
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === "ENOENT") {
      throw new Error("this commit of the Action has no released program for this runner, and building one needs Go; run actions/setup-go before this step");
    }
    throw error;
  }
}
