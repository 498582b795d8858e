// ADR-0001: ask the shop for new orders
export function fetchOrders() {}
