// Runs a fathom workload on the Vercel AI SDK: node harness.mjs WORKLOAD.json
import { readFileSync } from "node:fs";
import { setImmediate, setTimeout } from "node:timers/promises";
import { generateText, isStepCount, jsonSchema, Output, streamText, tool } from "ai";

/** @typedef {{description: string, parameters: object, simulatedLatencyMs: number, fixedResponse: unknown}} ToolSpec */
/** @typedef {{firstCallMs: number, waitMs: number}} Timings */

const { env } = process;
const workload = JSON.parse(readFileSync(process.argv[process.argv.length - 1], "utf8"));
/** @type {Record<string, ToolSpec>} */
const specs = workload.agent.tools ?? {};

/**
 * Imports only the SDK package for BENCH_PROVIDER, because import time is part of the cold start.
 * @returns {Promise<(fetch: typeof globalThis.fetch) => import("ai").LanguageModel>}
 */
async function loadModelFactory() {
  /** @param {string} name */
  const requireEnv = (name) => {
    if (!env[name]) throw new Error(`${name} is not set; run this through fathom bench --harness`);
    return env[name];
  };
  switch (requireEnv("BENCH_PROVIDER")) {
    case "gemini": {
      const { createGoogle } = await import("@ai-sdk/google");
      const baseURL = `${requireEnv("GOOGLE_GEMINI_BASE_URL")}/v1beta`;
      return (fetch) => createGoogle({ baseURL, fetch })(workload.model);
    }
    case "anthropic": {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      const baseURL = `${requireEnv("ANTHROPIC_BASE_URL")}/v1`;
      return (fetch) => createAnthropic({ baseURL, fetch })(workload.model);
    }
    default: {
      const { createOpenAI } = await import("@ai-sdk/openai");
      const baseURL = requireEnv("OPENAI_BASE_URL");
      return (fetch) => createOpenAI({ baseURL, fetch }).chat(workload.model);
    }
  }
}

/**
 * Waits for `ms`, polling for the last 2 ms: a timer can be 1 ms late, which would count as overhead.
 * @param {number} ms
 */
async function sleepPrecisely(ms) {
  const end = performance.now() + ms;
  if (ms > 2) await setTimeout(ms - 2);
  while (performance.now() < end) await setImmediate();
}

const tools = Object.fromEntries(
  Object.entries(specs).map(([name, spec]) => [
    name,
    tool({
      description: spec.description,
      inputSchema: jsonSchema(spec.parameters),
      execute: () => sleepPrecisely(spec.simulatedLatencyMs).then(() => spec.fixedResponse),
    }),
  ]),
);

/**
 * Runs the workload once, and returns the overhead per turn in microseconds.
 * @param {import("ai").LanguageModel} model
 * @param {Timings} timings
 * @returns {Promise<number>}
 */
async function runWorkload(model, timings) {
  const startMs = performance.now() - timings.waitMs;
  const request = {
    model,
    tools,
    instructions: workload.agent.instructions,
    prompt: workload.agent.userMessage,
    output: workload.outputSchema && Output.object({ schema: jsonSchema(workload.outputSchema) }),
    temperature: env.BENCH_TEMPERATURE ? Number(env.BENCH_TEMPERATURE) : undefined,
    seed: env.BENCH_SEED ? Number(env.BENCH_SEED) : undefined,
    providerOptions: { openai: { reasoningEffort: env.BENCH_REASONING_EFFORT || undefined } },
    maxRetries: 0,
    stopWhen: isStepCount(2 * workload.expectedTurns + 2),
  };
  const steps = env.BENCH_STREAM === "1" ? await streamText(request).steps : (await generateText(request)).steps;
  for (const step of steps) {
    timings.waitMs += Math.max(0, ...step.toolCalls.map((call) => specs[call.toolName]?.simulatedLatencyMs ?? 0));
  }
  return Math.max(0, Math.round((1000 * (performance.now() - startMs - timings.waitMs)) / steps.length));
}

const createModel = await loadModelFactory();
/** @type {number[]} */
const overheads = [];
let remainingRuns = Number(env.BENCH_RUNS ?? 1);

/** @returns {Promise<number>} the Unix time in ms of this agent's first request */
async function runAgent() {
  /** @type {Timings} */
  const timings = { firstCallMs: Infinity, waitMs: 0 };
  const model = createModel(async (url, init) => {
    const requestStartMs = performance.now();
    timings.firstCallMs = Math.min(timings.firstCallMs, performance.timeOrigin + requestStartMs);
    const response = await fetch(url, init);
    timings.waitMs += performance.now() - requestStartMs;
    return response;
  });
  while (remainingRuns-- > 0) overheads.push(await runWorkload(model, timings));
  return timings.firstCallMs;
}

const firstCalls = await Promise.all(Array.from({ length: Number(env.BENCH_CONCURRENCY ?? 1) }, runAgent));

// The protocol requires these fields, but fathom reports the measurements of its proxy.
const firstNs = Math.min(...firstCalls) * 1e6;
overheads.sort((a, b) => a - b);
/** @param {number} quantile */
const getQuantile = (quantile) => overheads[Math.ceil(quantile * overheads.length) - 1];
console.log(
  JSON.stringify({
    framework: "vercel-ai",
    cold_start_us: Math.max(0, Math.round((firstNs - Number(env.BENCH_START_EPOCH_NS)) / 1000)),
    first_llm_call_epoch_ns: firstNs,
    loop_overhead: {
      min_us: overheads[0],
      max_us: getQuantile(1),
      mean_us: Math.round(overheads.reduce((sum, us) => sum + us) / overheads.length),
      median_us: getQuantile(0.5),
      p95_us: getQuantile(0.95),
      p99_us: getQuantile(0.99),
      count: overheads.length,
    },
  }),
);
