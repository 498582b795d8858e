import { createRemoteJWKSet, jwtVerify } from "jose";

const keys = createRemoteJWKSet(new URL("https://auth.example/keys"));

/**
 * @param {import("express").Request} request
 * @param {string} scope
 */
export async function requireScope(request, scope) {
  const { payload } = await jwtVerify(request.get("Authorization")?.slice("Bearer ".length) ?? "", keys);
  if (!String(payload.scope).split(" ").includes(scope)) throw new Error(`needs ${scope}`);
}
