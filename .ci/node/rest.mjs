// Usage: node rest.mjs DIRECTORY
// Checks the exchanges that the fake GitHub recorded against GitHub's own schema,
// and prints the operations used. A response may omit fields, but must not add any.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import formats from "ajv-formats";

/** @typedef {{test: string, method: string, url: string, body: string, status: number, reply: string}} Exchange */

const api = JSON.parse(readFileSync(new URL("node_modules/@octokit/openapi/generated/api.github.com.json", import.meta.url), "utf8"));
const strictAjv = formats.default(new Ajv({ strict: false, logger: false }));
const coercingAjv = formats.default(new Ajv({ strict: false, logger: false, coerceTypes: true }));

/** @param {any} node @returns {any} */
function resolveReference(node) {
  return node?.$ref ? resolveReference(node.$ref.split("/").slice(1).reduce((/** @type {any} */ at, /** @type {string} */ key) => at[key], api)) : node;
}

/**
 * Returns schema without references, and rejecting properties that it does not declare.
 * @param {any} schema @param {boolean} partial drops `required` @param {boolean} [closed]
 * @returns {any}
 */
function buildStrictSchema(schema, partial, closed = true) {
  const { discriminator, nullable, required, properties, items, ...out } = resolveReference(schema);
  const branches = ["oneOf", "anyOf", "allOf"].filter((key) => out[key]);
  for (const key of branches) {
    // If the schema also has properties, its branches only constrain those, so they stay open.
    out[key] = out[key].map((/** @type {any} */ branch) => buildStrictSchema(branch, partial, key !== "allOf" && !properties));
  }
  if (out.oneOf && partial) {
    out.anyOf = out.oneOf;
    delete out.oneOf;
  }
  if (properties) {
    out.properties = Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, buildStrictSchema(field, partial)]));
  }
  if (out.additionalProperties?.$ref || out.additionalProperties?.type) {
    out.additionalProperties = buildStrictSchema(out.additionalProperties, partial);
  }
  if (properties && closed) out.additionalProperties ??= false;
  if (items) out.items = buildStrictSchema(items, partial);
  if (required && !partial) out.required = required;
  return nullable ? { anyOf: [{ type: "null" }, out] } : out;
}

/** @type {Map<string, import("ajv").ValidateFunction>} */
const validators = new Map();

/** @param {Ajv} ajv @param {string} label @param {() => any} schema @param {unknown} value */
function validateValue(ajv, label, schema, value) {
  const validator = validators.get(label) ?? ajv.compile(schema());
  validators.set(label, validator);
  if (!validator(value)) {
    throw new Error(`${label}: ${validator.errors?.map((e) => `${e.instancePath} ${e.message} ${JSON.stringify(e.params)}`).join("; ")}`);
  }
}

// Routes with fewer placeholders take precedence: /issues/comments/{id} before /issues/{number}/{x}.
const routes = Object.keys(api.paths)
  .sort((a, b) => a.split("{").length - b.split("{").length)
  .map((path) => ({ path, pattern: new RegExp(`^${path.replace(/\{(.+?)\}/g, (_, name) => `(?<${name.replaceAll("-", "_")}>[^/]+)`)}$`) }));

/** @param {Exchange} exchange @returns {string} the operation */
function checkExchange({ method, url, body, status, reply }) {
  const { pathname, searchParams } = new URL(url.replace(/^\/api\/v3\//, "/"), "http://localhost"); // as on Enterprise Server
  const route = routes.find((r) => r.pattern.test(pathname) && api.paths[r.path][method.toLowerCase()]);
  if (!route) throw new Error(`${method} ${pathname}: GitHub has no such operation`);
  const operation = api.paths[route.path][method.toLowerCase()];
  const name = operation.operationId;

  const buildParameterSchema = () => {
    const all = (operation.parameters ?? []).map(resolveReference);
    const properties = Object.fromEntries(all.map((/** @type {any} */ p) => [p.name, p.schema]));
    return buildStrictSchema({ type: "object", properties, required: all.filter((/** @type {any} */ p) => p.required).map((/** @type {any} */ p) => p.name) }, false);
  };
  validateValue(coercingAjv, `${name} parameters`, buildParameterSchema, { ...route.pattern.exec(pathname)?.groups, ...Object.fromEntries(searchParams) });

  const request = resolveReference(operation.requestBody);
  if (body && !request) throw new Error(`${name} takes no body`);
  if (body || request?.required) {
    validateValue(strictAjv, `${name} request`, () => buildStrictSchema(request.content["application/json"].schema, false), JSON.parse(body));
  }

  const response = resolveReference(operation.responses[status]);
  if (!response) throw new Error(`${name} has no response with status ${status}`);
  if (response.content) {
    validateValue(strictAjv, `${name} reply ${status}`, () => buildStrictSchema(response.content["application/json"].schema, true), JSON.parse(reply));
  }
  return name;
}

const operations = new Set();
/** @type {Map<string, string>} */
const violations = new Map();
for (const file of readdirSync(process.argv[2])) {
  /** @type {Exchange} */
  const exchange = JSON.parse(readFileSync(join(process.argv[2], file), "utf8"));
  try {
    // Error responses are skipped, because tests send invalid requests on purpose.
    if (exchange.status < 400 && !exchange.url.endsWith("/graphql")) operations.add(checkExchange(exchange));
  } catch (error) {
    violations.set(String(error), exchange.test);
  }
}
console.log([...operations].sort().join("\n"));
for (const [violation, test] of violations) console.error(`${test}: ${violation}`);
process.exitCode = violations.size ? 1 : 0;
