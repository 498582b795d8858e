// Sets the statuses from the cascade's result, and lets readers see the whole ingest at once.
CALL {
  WITH graph
  MATCH (n:Touched) WHERE n.gone IS NULL
  WITH n, n.fall IS NOT NULL AND n.fall[2] <> 'UNCHECKED' AS stale, size(n.old_fall) > 0 AND n.old_fall[2] <> 'UNCHECKED' AS was_stale
  WITH n, stale, was_stale, CASE WHEN stale THEN n.fall[4] ELSE ID(n) END AS number,
    coalesce(n.standing, '') IN ['superseded', 'deprecated', 'rejected'] AS retired,
    indegree(n, 'SUPERSEDES') > 0 OR coalesce(n.standing, '') = 'superseded' AS superseded
  MATCH (cause) WHERE ID(cause) = number
  SET n.verdict = CASE WHEN stale THEN n.fall[2] END,
      n.cause = CASE WHEN stale THEN cause.id END,
      n.status = CASE
        WHEN n:Source THEN CASE WHEN superseded THEN 'SUPERSEDED' ELSE 'ACTIVE' END
        WHEN n:Decision THEN CASE WHEN retired THEN 'REPLACED_ARCHIVED' WHEN stale THEN 'INVALIDATED_NEEDS_REVALIDATION' ELSE 'VALID' END
      END,
      n.superseded_at = CASE WHEN n:Source AND superseded THEN n.fell_at END,
      n.is_stale = CASE WHEN n:Fact THEN stale END,
      n.invalidated_at = CASE WHEN n:Fact AND stale THEN cause.fell_at END,
      n.old_card = null, n.old_fall = null
  REMOVE n:Touched
  RETURN collect(CASE WHEN n:Decision AND n.key IS NOT NULL AND NOT retired AND stale <> was_stale THEN [n.repo, n.id, stale] END) AS turned
}
CALL {
  WITH graph
  MATCH (n:Touched) WHERE n.gone
  DETACH DELETE n
}
CALL {
  WITH graph
  MATCH (action:AgentAction) WHERE action.ground IS NOT NULL AND outdegree(action) = 0
  WITH action, action.ground AS name
  MATCH (decision:Decision {name: name})
  CREATE (action)-[:GROUNDED_IN]->(decision)
}
MERGE (repo:Repo {repo: graph.next_repo})
SET repo.commit = graph.next_commit, repo.digests = graph.next_digests, repo.nodes = graph.next_size, repo.schema = $schema
WITH graph, turned
SET graph.generation = graph.generation + 1, graph.phase = 'idle',
    graph.next_repo = null, graph.next_commit = null, graph.next_digests = null, graph.next_size = null
RETURN turned
