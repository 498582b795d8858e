// Every change to what was there before, in one query: from here on, any ingest can finish this one.
SET graph.phase = 'applied', graph.next_repo = $repo, graph.next_commit = $commit, graph.next_digests = $digests, graph.next_size = $size
WITH graph
CALL {
  WITH graph
  UNWIND $nodes AS number
  MATCH (n) WHERE ID(n) = number
TOUCH
}
CALL {
  WITH graph
  UNWIND $nodes AS number
  MATCH (n) WHERE ID(n) = number
  WITH n
  MATCH (n)-[edge]->()
  DELETE edge
}
CALL {
  WITH graph
  UNWIND $changed AS row
  WITH row[0] AS number, row[1] AS properties, row[2] AS fell_at
  MATCH (n) WHERE ID(n) = number
  SET n += properties, n.fell_at = CASE WHEN fell_at IS NOT NULL THEN coalesce(n.fell_at, fell_at) END
}
CALL {
  WITH graph
  UNWIND $removed AS number
  MATCH (n) WHERE ID(n) = number
  SET n.gone = true
}
CALL {
  WITH graph
  UNWIND $relinked AS row
  WITH row[0] AS number, row[1] AS unpublished
  MATCH (n) WHERE ID(n) = number
  SET n.unpublished = unpublished
}
CALL {
  WITH graph
  UNWIND $depends_on AS edge
  WITH edge[0] AS from, edge[1] AS to, edge[2] AS links
  MATCH (a) WHERE ID(a) = from
  WITH a, to, links
  MATCH (b) WHERE ID(b) = to
  CREATE (a)-[:DEPENDS_ON {links: links}]->(b)
}
CALL {
  WITH graph
  UNWIND $extracted_from AS edge
  WITH edge[0] AS from, edge[1] AS to, edge[2] AS links
  MATCH (a) WHERE ID(a) = from
  WITH a, to, links
  MATCH (b) WHERE ID(b) = to
  CREATE (a)-[:EXTRACTED_FROM {links: links}]->(b)
}
CALL {
  WITH graph
  UNWIND $supersedes AS edge
  WITH edge[0] AS from, edge[1] AS to, edge[2] AS links
  MATCH (a) WHERE ID(a) = from
  WITH a, to, links
  MATCH (b) WHERE ID(b) = to
  CREATE (a)-[:SUPERSEDES {links: links}]->(b)
}
CALL {
  WITH graph
  UNWIND $replaces AS edge
  WITH edge[0] AS from, edge[1] AS to, edge[2] AS links
  MATCH (a) WHERE ID(a) = from
  WITH a, to, links
  MATCH (b) WHERE ID(b) = to
  CREATE (a)-[:REPLACES {links: links}]->(b)
}
RETURN 1
