import { TokenAuth } from "../auth/token-auth.js";

/** @type {import("express").RequestHandler} */
export function refund(request, response) {
  // DEC-102: refunds take the same secret as checkout
  TokenAuth.v1.verify(request);
  response.json({ refunded: request.body.amount });
}
