import { fetchOrders } from "../orders.js";

export function listOrders() {
  return fetchOrders();
}
