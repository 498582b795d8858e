// What rests directly on the nodes that just became stale, unless it has a nearer cause already.
UNWIND $nodes AS number
MATCH (fallen) WHERE ID(fallen) = number
WITH fallen
MATCH (n)-[:DEPENDS_ON|EXTRACTED_FROM]->(fallen)
WHERE n.fall IS NULL OR n.fall[0] >= $distance
WITH DISTINCT n
